"""One image from several files."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.image import CONTINUUM, Image
from astroclf_core.formats.channels import Part
from astroclf_core.formats.readers import read_image
from astroclf_core.formats.solar import beyond_the_limb


class NotOneBand(FileError):
    """A file's name ends as a band's does, and it is no single band."""


def read_parts(parts: Sequence[Part]) -> Image:
    images = [read_image(part.path) for part in parts]
    if not parts[0].channel:
        return images[0]
    first = images[0]
    for part, image in zip(parts, images, strict=True):
        is_grey = image.is_stretched and np.abs(np.diff(image.pixels, axis=0)).max(initial=0) <= 8
        if len(image.bands) > 1 and not is_grey:
            raise NotOneBand(
                part.path,
                f"it has {len(image.bands)} bands, so it cannot be the {part.channel} channel",
            )
        if image.is_stretched != first.is_stretched:
            raise FileError(
                part.path, f"of it and {parts[0].path.name}, only one is an 8-bit picture"
            )
        if image.pixels.shape[1:] != first.pixels.shape[1:]:
            sizes = (" × ".join(map(str, each.pixels.shape[:0:-1])) for each in (image, first))
            raise FileError(part.path, "it has {} pixels, and its partner has {}".format(*sizes))
    pixels = np.stack([image.pixels.mean(axis=0) for image in images])
    bands = tuple(part.channel for part in parts)
    if CONTINUUM in bands:
        pixels[:, beyond_the_limb(pixels[bands.index(CONTINUUM)])] = np.nan
    return replace(
        first,
        pixels=pixels,
        bands=bands,
        position=next((image.position for image in images if image.position), None),
        header_label=next((image.header_label for image in images if image.header_label), None),
        values={name: value for image in images for name, value in image.values.items()},
    )


def joint_hash(parts: Sequence[Part], hashes: Sequence[str]) -> str:
    if not parts[0].channel:
        return hashes[0]
    return hashlib.sha256(
        repr([(p.channel, h) for p, h in zip(parts, hashes, strict=True)]).encode()
    ).hexdigest()[:32]
