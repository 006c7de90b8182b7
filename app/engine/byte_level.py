"""GPT-2's alphabet, which spells each byte as one printable character."""

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]

LETTER_OF_BYTE = {byte: chr(byte) for byte in _PRINTABLE} | {
    byte: chr(0x100 + index) for index, byte in enumerate(_OTHERS)
}
BYTE_OF_LETTER = {ord(letter): byte for byte, letter in LETTER_OF_BYTE.items()}

WORD_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


def spelled(text: str) -> str:
    return text.encode().decode("latin-1").translate(LETTER_OF_BYTE)


def unspelled(by_spelling: dict[str, int]) -> dict[str, int]:
    """The entries that are written in this alphabet, keyed by their bytes read as Latin-1."""
    letters = set(LETTER_OF_BYTE.values())
    return {
        spelling.translate(BYTE_OF_LETTER): value
        for spelling, value in by_spelling.items()
        if letters.issuperset(spelling)
    }
