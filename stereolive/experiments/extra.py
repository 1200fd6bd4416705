"""The optional libraries behind the figures and the comparisons."""

from importlib import import_module

from stereolive.errors import StereoliveError

PAPERS_MODULES = ("matplotlib", "scipy", "sklearn", "threadpoolctl")


def require_papers_extra(*modules: str) -> None:
    """Say how to install the extra unless `modules` (by default, all of it) can be imported."""
    for module in modules or PAPERS_MODULES:
        try:
            import_module(module)
        except ImportError as error:
            raise StereoliveError(
                f"This command needs the papers extra, and {module} is missing. Install it with: "
                'pip install "stereolive[papers]" (in a checkout: pip install ".[papers]")'
            ) from error
