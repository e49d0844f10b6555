"""libnd4j's generator."""

import numpy as np

from driver import custom

ROOT, NODE = custom.GENERATOR_STATE


def bits(positions, root=ROOT, node=NODE):
    """In 64-bit words, as libnd4j mixes them."""
    root, node = (np.array([word % 2**64], np.uint64) for word in (root, node))
    count = np.asarray(positions).astype(np.uint64) + 2
    first = root | count * (node + 24243287)
    second = node ^ count * (first + 723829)
    mixed = (first ^ second).astype(np.uint32) * np.uint32(0x9E3779BB)
    return (mixed << 5 | mixed >> 27) * 5


def advanced(node, draws):
    def rotated(word, count):
        return (word << count | word >> 32 - count) % 2**32

    low, mixed = node % 2**32, (node >> 32 ^ node) % 2**32
    node = (rotated(mixed, 13) << 32 | (rotated(low, 26) ^ mixed ^ mixed << 9) % 2**32) ^ draws ^ 0xDEADBEEF
    return node - 2**64 if node >= 2**63 else node
