"""The reference of the keyed draws is the published generator."""

import pytest

from records.keyed import philox

# Random123's known answers: key, high and low halves of the counter, and the block.
KNOWN = [
    (0, 0, 0, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    (2**64 - 1, 2**64 - 1, 2**64 - 1, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (0x299F31D0A4093822, 0x0370734413198A2E, 0x85A308D3243F6A88, [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]),
]


@pytest.mark.parametrize(("key", "stream", "number", "block"), KNOWN)
def test_known_answers(key, stream, number, block):
    assert philox(key, stream, [number]).tolist() == [block]
