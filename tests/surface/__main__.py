"""`make surface`: records what is new. It never drops a line, and fails if one no longer holds."""

import sys

from . import PARTS, add, complaint, file_of

complaints = []
for part, find in PARTS.items():
    file, facts = file_of(part), set(find())
    add(file, facts)
    complaints.append(complaint(file, facts))
sys.exit("\n".join(filter(None, complaints)) or None)
