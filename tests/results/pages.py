"""Reading a figure as its reader would."""

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text


def texts(figure):
    return [text.get_text().strip() for text in figure.findobj(Text)]


def assert_legible(figure):
    """Every text that is drawn lies on the page, and no two upright ones overlap."""
    drawn, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn[text] = text.get_window_extent(renderer).padded(-1.5)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        FigureCanvasAgg(figure).draw()
    assert drawn
    assert [t for t, box in drawn.items() if figure.bbox.count_contains(box.corners()) < 4] == []
    upright = {text: box for text, box in drawn.items() if text.get_rotation() % 90 == 0}
    boxes = list(upright.values())
    assert [text for text, box in upright.items() if box.count_overlaps(boxes) > 1] == []
