"""Commissions."""

from views.desk import Page

PAGE = Page
