"""A FITS header's values, where its cards may break the standard."""

from astropy.io import fits


def keyword_in(headers: tuple[fits.Header, ...], *names: str) -> str | None:
    for header in headers:
        for name in names:
            try:
                value = header.get(name)
            except fits.VerifyError:
                continue
            if isinstance(value, str | int) and str(value).strip():
                return str(value).strip()
    return None
