from tests.window.driver import user

__all__ = ["user"]
