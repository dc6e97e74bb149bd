import pytest
from spacy.lang.en.stop_words import STOP_WORDS

from slpn_spacy.bulk.mentions import Mentions, masked


@pytest.mark.parametrize(
    ("stretch", "text", "expected"),
    [
        ("Tova Brenk", "TOVA BRENK met tova\nbrenk, and Brenk's aunt", "# met #, and #'s aunt"),
        ("Tova Lenk", "TovaLenk, tovalenk, the lenks, Lenkova, mr_lenk7", "#, #, the #, #, mr_#7"),
        ("José Ünal", "Jose\u0301 or JOSE or Un\u200bal", "# or # or #"),
        ("José Lee", "[a](/wiki/Jos%C3%A9) jlee@x.org @leefan", "[a](#) #"),
        ("Will Osk", "Will left", "# left"),
        ("the Bank of Osk", "the Bank of Osk is one of the best", "# is one of the best"),
        ("J. K.", "J. K. wrote J", "#. wrote J"),
        ("林晓禾", "我见过晓禾了", "我见过#了"),
        ("Ann", "planned, and the annual", "planned, and the annual"),
    ],
)
def test_other_mentions_are_found(stretch, text, expected):
    assert masked(text, Mentions([stretch], STOP_WORDS).find(text), "#") == expected
