import pytest

from app.engine.patterns import Automaton, Backtracker, regex_pattern
from app.errors import ConfigError
from tests.engine.patterns.compare import assert_agrees, awkward_texts, reference_accepts, words

TEXTS = [
    *awkward_texts(300),
    *("aaaa", "abab", "a{,}", "pL", "Qa", "(a(b)c)(", "sssß", "ﬃffi", "\x01\x7f\x85á"),
    *("👨\u200d👩\u0301\u200d👧", "🇫🇷🇫🇷🇫", "각각\u0600a", "क्षि", "\U00011a3aa\u1acf"),
]

WITH_AN_AUTOMATON = words(r"""
    a{,2}  a{2}?  a{3,1}a  a{,}  a{1,2}+  a{1,2}?  a*  a*?  a*+a  (?>a|ab)c  (|a)*  (a*)*b  (a??)+
    a{0}  a|  ^  $  ^a  a$  \A.  .\z  .\Z  \b  \B  (?<=a|b).  (?<![ab])s  a(?=b*c)  a(?!b(?!c))  .
    (?m).  \N  \O  \R  \R\n  \h+  \w+  [\w]+  \W  \d  \s  \p{Word}  \pL  \Qa  \p{^L}  \P{^Han}
    [[:punct:]]  \p{Punct}  [[:^alpha:]]  (?W)\w+  (?W)\b  (?D)\d  (?S)\s  (?P)\p{Alpha}
    [a-c&&[^b]]  [a[bc]]  []a]  [a-]  [a-b-s]  [a[b]-s]  [\x7f-\x9f]  [\x{80}-\x{7fffffff}]  [\b]
    \xC3\xA9  \x{e9}  \u00e9  \o{351}  \141  \0  \cA  \M-a  \x{110000}  (*FAIL)|a  a(?i)b|S
    (?i)\p{Lu}  (?i)[\p{Lu}]  (?i)[^s]  (?i)k  (?i)i  (?i:ss)  (?i)sss  (?i)ß  (?i)[ß]  (?i)s(?:s)
    (?i:s)(?i:s)  (?i)ffi  (?i)(?<=s)t  (?i)(?-i:s)t  (?x)a#b  a(?#b)+  (?<n>a)b  (?(a)b|c)
    (?(a)b)  (?<=^|\s)a  (?<!\b|a).
""")

WITHOUT_ONE = words(r"""
    (.)\1  (a)?b\1  (?<n>a|b)\k<n>  (?:(?<n>a)|(?<n>b))\k<n>  (a)(b)\k<-2>  (a)?(?(1)b|c)
    \((?:[^()]|\g<0>)*\)  \g<n>(?<n>[ab])  (?<=ab).  (?<!a+|bc)s  (?<=..)  a\Kb  a\K  \Ga  \X  \y
    \Y  (?<=\bab|^).  [ab]{30}a  (?m:.){1,50000}
""")

INVALID = words(r"""
    (  )  [a  []  [b-a]  [\w-a]  [a-\d]  *  ^*  (?=a)+  a{100001}  \xe9  \u12  \p{Script=Han}
    \p{L  [[:foo:]]  (?P<n>a)  (?a)  (?s:.)  (?<1>a)  \1  \k<n>  \g<2>(a)  (?<n>a)\1  (?#
""")

UNSUPPORTED = {
    "(?~a)": "absent operator",
    "(*SKIP)a": "callout",
    "(?L)a|ab": "option",
    r"(?<n>a)\k<n+0>": "level of recursion",
    r"(?=a\K)": "in a lookaround",
    "(?<=(?>ab))": "in a lookbehind",
    r"(?<=\b|a+)b": "varying length",
    r"(a\1?)": "from inside it",
    "(|a){2}": "prefers to match nothing",
    "((a{100}){100}){100}": "spelling out",
}


@pytest.mark.parametrize(
    ("source", "kind"),
    [(source, Automaton) for source in WITH_AN_AUTOMATON]
    + [(source, Backtracker) for source in WITHOUT_ONE],
)
def test_means_what_it_does_in_the_reference(source, kind):
    assert isinstance(regex_pattern(source), kind)
    assert_agrees(regex_pattern(source), source, TEXTS)


@pytest.mark.parametrize("source", [*INVALID, "\\", r"\g<0>a"])
def test_refuses_what_the_reference_refuses(source):
    assert not reference_accepts(source)
    with pytest.raises(ConfigError, match="regex `"):
        regex_pattern(source)


@pytest.mark.parametrize(("source", "feature"), UNSUPPORTED.items())
def test_names_what_it_cannot_match_exactly(source, feature):
    assert reference_accepts(source)
    with pytest.raises(ConfigError, match=f"{feature}.* not supported"):
        regex_pattern(source)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        pytest.param("(" * 5000, "nests", id="groups"),
        pytest.param("[" * 500, "nests", id="brackets"),
        pytest.param("a" + "{1,2}" * 5000, "nests", id="repeats"),
        pytest.param("(" * 30 + "a" + (")" + "{1,2}" * 30) * 30, "nests", id="repeated groups"),
        pytest.param("(?(" * 30, "inside a condition", id="conditions"),
        pytest.param("a{" + "9" * 5000 + "}", "repeat count", id="digits"),
        pytest.param("a" * 50_001, "length", id="length"),
        pytest.param(r"\p{L}" * 1001, "classes", id="classes"),
        pytest.param("()" * 2001, "groups", id="captures"),
        pytest.param("".join(map(chr, range(0x4E00, 0x7000))), "too many", id="characters"),
    ],
)
def test_refuses_what_is_too_large(source, problem):
    with pytest.raises(ConfigError, match=problem):
        regex_pattern(source)
