import sys

import pytest

from manual import REPOSITORY

from .user import User


@pytest.fixture(scope="session")
def user(tmp_path_factory):
    return User.at(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def archive(user):
    """The C archive, unpacked."""
    folder = user.home / "with space"
    folder.mkdir()
    user.run("tar", "-xzf", user.file("ndops-*-linux-*.tar.gz"), "-C", folder)
    (unpacked,) = folder.iterdir()
    return unpacked


@pytest.fixture(scope="session")
def python(user):
    """The interpreter of a new environment, into which the wheel has brought its dependencies."""
    user.run(sys.executable, "-m", "venv", "venv")
    user.run("pip", "install", "--no-compile", "-c", REPOSITORY / "tests" / "requirements.txt", user.file("*.whl"))
    return user.home / "venv" / "bin" / "python"
