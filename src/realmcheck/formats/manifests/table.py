"""What every table of a manifest is made of."""

from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import BaseModel, ConfigDict, Field

Tier: TypeAlias = Literal["quick", "ci", "deep"]
TIERS: tuple[Tier, ...] = get_args(Tier)
Bound: TypeAlias = bool | int | str | list[int] | list[str]
Identifier: TypeAlias = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
Name: TypeAlias = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
Place: TypeAlias = tuple[int | str, ...]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)
