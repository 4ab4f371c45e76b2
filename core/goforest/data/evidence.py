"""GO evidence codes."""

from collections.abc import Iterable

from goforest.data.report import some
from goforest.errors import InputError

EVIDENCE_GROUPS = {
    "experimental": ("EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"),
    "phylogenetic": ("IBA", "IBD", "IKR", "IRD"),
    "computational": ("ISS", "ISO", "ISA", "ISM", "IGC", "RCA"),
    "author": ("TAS", "NAS"),
    "curator": ("IC",),
    "electronic": ("IEA",),
}
EVIDENCE_CODES = (*(code for codes in EVIDENCE_GROUPS.values() for code in codes), "ND")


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
