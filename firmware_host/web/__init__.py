"""The page and its API. docs/page.md is for its users, and docs/api.md for programs."""

from firmware_host.web.listening import serve_page, serve_standby_page

__all__ = ["serve_page", "serve_standby_page"]
