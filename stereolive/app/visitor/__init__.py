"""Visitor mode: seven exhibits, full screen. Importing it loads no numba."""

from stereolive.app.visitor.captions import editable_captions
from stereolive.app.visitor.layouts import EXHIBITS
from stereolive.app.visitor.view import VisitorView

__all__ = ["EXHIBITS", "VisitorView", "editable_captions"]
