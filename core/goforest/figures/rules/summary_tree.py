"""The summary tree. At each question the smaller branch goes right and the larger one down, so each leaf has a row."""

from markupsafe import Markup

from goforest.explain.summary_tree import Branch
from goforest.figures.diagrams.svg import framed, paper
from goforest.figures.diagrams.text import BOLD, CENTRED, MARGIN, RIGHT, SOFT, cut, fits, foot, text_at, wrap
from goforest.figures.html.markup import html, joined
from goforest.figures.rules.words import Wording, percent
from goforest.figures.style import GREY

WIDTH, LEAF_WIDTH, BAR_WIDTH = 900, 250, 96
ROW, BOX, GAP = 58, 42, 36  # a row's height, a box's height, and the room between boxes for an answer
TOP = 34
LARGE, SIZE, SMALL = 16, 14, 13  # font sizes


def tree_figure(wording: Wording, root: Branch, label: str, name: str, note: str = "") -> Markup:
    """Each leaf shows the class's share of its genes, and names the first of those. `note` goes in the foot."""
    dataset, leaves = wording.dataset, list(root.leaves())
    in_class, colour = dataset.y == label, wording.colours[label]
    leaf_x = WIDTH - MARGIN - LEAF_WIDTH
    column = (leaf_x - MARGIN) / max(2, *(leaf.turns for leaf in leaves))
    scale = BAR_WIDTH / max(in_class[leaf.rows].mean() for leaf in leaves)
    heading = cut(f"Share that is {label}", LEAF_WIDTH, SIZE)
    parts = [text_at(leaf_x, TOP - 12, heading, SIZE, BOLD)]

    def add_leaf(leaf: Branch, y: float) -> None:
        hits = int(in_class[leaf.rows].sum())
        share, chance_x = hits / len(leaf.rows), leaf_x + scale * in_class.mean()
        bar = '<rect x="{}" y="{}" width="{:.1f}" height="16" fill="{}"/>'
        parts.append(html(bar, leaf_x, y - 18, max(1, scale * share), colour))
        parts.append(html('<path d="M{:.1f} {}v22" stroke="{}" stroke-width="2"/>', chance_x, y - 21, GREY))
        parts.append(text_at(leaf_x + BAR_WIDTH + 42, y - 5, percent(share), SIZE, BOLD + RIGHT))
        parts.append(text_at(leaf_x + BAR_WIDTH + 50, y - 5, f"{hits:,} of {len(leaf.rows):,}", SMALL))
        parts.append(text_at(leaf_x, y + 15, _first(wording.members(leaf.rows, label)), SMALL, SOFT))

    def add(branch: Branch, row: int) -> None:
        x, y = MARGIN + column * branch.turns, TOP + ROW * row + BOX / 2
        if branch.question is None:
            return add_leaf(branch, y)
        (right_answer, right), (down_answer, down) = sorted(
            zip(("yes", "no"), branch.children, strict=True), key=lambda side: -side[1].turns
        )
        below = row + len(list(right.leaves()))
        end, stem, down_y = x + column - GAP, x + 24, TOP + ROW * below + BOX / 2
        turn = f"V{down_y - BOX / 2}" if down.children else f"V{down_y}H{leaf_x - 6}"
        parts.append(_line(f"M{end:.0f} {y}H{x + column if right.children else leaf_x - 6:.0f}"))
        parts.append(_line(f"M{stem:.0f} {y + BOX / 2}{turn}"))
        parts.append(text_at(end + 6, y - 5, right_answer, SMALL))
        parts.append(text_at(stem + 6, y + BOX / 2 + 12, down_answer, SMALL))
        parts.append(_question(*wording.parts(branch.question)[1:], x, y, column - GAP))
        add(right, row)
        return add(down, below)

    add(root, 0)
    key = f"The grey mark is the share among all {dataset.nouns.genes}, {percent(in_class.mean())}. {note}"
    ending, height = foot(dataset, WIDTH, TOP + ROW * len(leaves) - 10, key)
    drawing = paper(joined([*parts, ending]), WIDTH, round(height), f"The summary tree for {label}")
    return framed(drawing, name, "", movable=False)


def _line(path: str) -> Markup:
    return html('<path d="{}" fill="none" stroke="{}" stroke-width="1.5"/>', path, GREY)


def _question(name: str, bound: str, x: float, y: float, width: float) -> Markup:
    room = 1.04 * width  # `text_length` is generous
    size = next((s for s in (LARGE, SIZE) if len(wrap(f"{name}?", room, s)) < 3), SMALL)
    lines = [cut(name, room, size), f"{bound}?"] if bound else wrap(f"{name}?", room, size)
    spacing = size + 2
    height = max(BOX, spacing * len(lines) + 5)
    box = html(
        '<rect class="box" x="{:.0f}" y="{}" width="{:.0f}" height="{}" rx="5" fill="#eef2f1" stroke="{}"/>',
        *(x, y - height / 2, width, height, GREY),
    )
    first = y + 5 - spacing / 2 * (len(lines) - 1)
    texts = (text_at(x + width / 2, first + spacing * i, line, size, CENTRED) for i, line in enumerate(lines))
    return html("<g><title>{}</title>{}{}</g>", f"{name} {bound}".strip(), box, joined(texts))


def _first(names: list[str]) -> str:
    """As many names as fit beside a leaf."""
    shown = min(len(names), 8)
    while shown > 1 and not fits(", ".join([*names[:shown], "…"]), LEAF_WIDTH, SMALL):
        shown -= 1
    return cut(", ".join([*names[:shown], "…"] if shown < len(names) else names), LEAF_WIDTH, SMALL)
