"""`explore.html`: one animal's training, sessions and states, to click through in a browser."""

from .content import PAGE_TABLES
from .page import Page, explore_page

__all__ = ["PAGE_TABLES", "Page", "explore_page"]
