import pytest
from tokenizers import Regex
from tokenizers.normalizers import Replace

from app.spec.fancy_regex import to_oniguruma

TEXT = "ab12345 é²٣_K\u200d\naa\n(a]"


@pytest.mark.parametrize(
    ("source", "replaced_by_tokenizers_1"),
    [
        (r"\d{1,2}+", "ab••• é²•_K\u200d\naa\n(a]"),
        (r"(?:a|\d){1,2}+\d", "ab•45 é²٣_K\u200d\naa\n(a]"),
        (r"[\d(]{1,3}+", "ab•• é²•_K\u200d\naa\n•a]"),
        (r"^a|\]$", "•b12345 é²٣_K\u200d\naa\n(a•"),
        (r"a$", "ab12345 é²٣_K\u200d\naa\n(a]"),
        (r"\w+", "• •²•\n•\n(•]"),
        (r"[^\w\s]", "ab12345 é•٣_K\u200d\naa\n•a•"),
        (r"\b.", "•b12345••••_K\u200d\n•a\n(••"),
        (r"\B.", "a•••••• é²٣•••\na•\n•a]"),
        (r"\pL", "••12345 •²٣_•\u200d\n••\n(•]"),
        (r"\u{61}", "•b12345 é²٣_K\u200d\n••\n(•]"),
        (r"(?s)\n.", "ab12345 é²٣_K\u200d•a•a]"),
        (r"(?s:a.)", "•12345 é²٣_K\u200d\n•\n(•"),
        (r"(?i:k)", "ab12345 é²٣_•\u200d\naa\n(a]"),
        (r"(?P<n>a)", "•b12345 é²٣_K\u200d\n••\n(•]"),
        (r"a{2}?", "ab12345 é²٣_K\u200d\n•\n(a]"),
        (r"[]^$]", "ab12345 é²٣_K\u200d\naa\n(a•"),
        (r"\d++\s", "ab•é²٣_K\u200d\naa\n(a]"),
        (r"(?<=a)\n", "ab12345 é²٣_K\u200d\naa•(a]"),
    ],
)
def test_a_translated_pattern_matches_the_same_text(source, replaced_by_tokenizers_1):
    replace = Replace(Regex(to_oniguruma(source)), "•")
    assert replace.normalize_str(TEXT) == replaced_by_tokenizers_1


@pytest.mark.parametrize(
    "source",
    ["(?m)^a", "(?x:a)", "a(?i)b|c", "[[:alpha:]]", "[a-z--b]", r"\<", r"\p{sc=Latin}", "(?i:ss)"],
)
def test_what_has_no_exact_translation_is_refused(source):
    with pytest.raises(ValueError, match="has no exact equivalent"):
        to_oniguruma(source)
