from components.inputs.draft import FILES
from components.inputs.restore import MAX_DRAFT_BYTES, within_limit
from goforest.io.files import InputFile


def test_a_draft_keeps_what_fits_and_names_the_rest():
    half = bytes(MAX_DRAFT_BYTES // 2)
    files = {"large": InputFile("large.gaf", half + b"x"), "small": InputFile("small.txt", half)}
    state, too_large = within_limit({"data-text-list-0": "TP53"}, files, {})
    assert (state["data-text-list-0"], list(state[FILES]), too_large) == ("TP53", ["small"], ["large.gaf"])
