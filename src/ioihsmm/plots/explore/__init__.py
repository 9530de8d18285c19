"""`explore.html`: one animal's training, sessions and states, to click through in a browser."""

from .content import TABLES
from .page import Page, explore_page

__all__ = ["TABLES", "Page", "explore_page"]
