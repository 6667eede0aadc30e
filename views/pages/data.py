"""Data."""

from views.desk import Page

PAGE = Page
