"""GO evidence codes."""

from collections.abc import Iterable

from goforest.errors import InputError
from goforest.phrases import some

EVIDENCE_GROUPS = {
    "experimental": ("EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"),
    "phylogenetic": ("IBA", "IBD", "IKR", "IRD"),
    "computational": ("ISS", "ISO", "ISA", "ISM", "IGC", "RCA"),
    "author": ("TAS", "NAS"),
    "curator": ("IC",),
    "electronic": ("IEA",),
}
EVIDENCE_CODES = (*(code for codes in EVIDENCE_GROUPS.values() for code in codes), "ND")

# GPAD files name evidence by its number in the Evidence and Conclusion Ontology.
_ECO_NUMBERS = {
    "EXP": (269,), "IDA": (314,), "IPI": (353,), "IMP": (315,), "IGI": (316,), "IEP": (270,),
    "HTP": (6056,), "HDA": (7005,), "HMP": (7001,), "HGI": (7003,), "HEP": (7007,),
    "IBA": (318,), "IBD": (319,), "IKR": (320,), "IRD": (321,),
    "ISS": (250,), "ISO": (266,), "ISA": (247,), "ISM": (255,), "IGC": (317,), "RCA": (245,),
    "TAS": (304,), "NAS": (303,), "IC": (305,), "ND": (307,),
    "IEA": (501, 203, 249, 256, 265, 363, 364, 366, 7322, 7669),
}  # fmt: skip
ECO_CODES = {f"ECO:{number:07}": code for code, numbers in _ECO_NUMBERS.items() for number in numbers}
# NOT as a word of a qualifier: `NOT|enables`, gene2go's `NOT enables`, SGD's `does_NOT_enable`.
NEGATION = r"(?i:(?:.*[^a-z])?not(?:[^a-z].*)?)"


def evidence_codes(choices: Iterable[str]) -> list[str]:
    """The codes that a mix of codes and group names stands for."""
    codes: list[str] = []
    for choice in choices:
        if choice.lower() not in EVIDENCE_GROUPS and choice.upper() not in EVIDENCE_CODES:
            raise InputError(
                f"Unknown evidence code {choice}. Choose from the groups {some(EVIDENCE_GROUPS, 9)} "
                f"or the codes {some(EVIDENCE_CODES, 99)}."
            )
        codes += EVIDENCE_GROUPS.get(choice.lower(), (choice.upper(),))
    return codes
