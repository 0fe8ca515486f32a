"""Numbers written as text, under both conventions for the decimal mark."""

import math
import re

_CURRENCY = r"(?:(?:US|R|C|A)?\$|[€£¥₽₹₴₸₩₺₪¢]|руб\.?|р\.|USD|EUR|GBP|RUB|CHF)"
_SYMBOL = re.compile(rf"%|{_CURRENCY}", re.IGNORECASE)
_SAME_SYMBOL = {"us$": "$", "usd": "$", "eur": "€", "gbp": "£", "rub": "₽", "руб": "₽", "р": "₽"}
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?{_CURRENCY}? ?(?P<inner_sign>[-+(])? ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<exponent>e[-+]?[0-9]{1,3})?"
    rf"(?P<trailing_sign>-)? ?(?:(?P<percent>%)|{_CURRENCY})?(?P<close>\))?",
    re.IGNORECASE,
)
_UNITS = (
    "[µμnmck]?m[²³23]?|[µμmk]?g|[µμmd]?l|lbs?|oz|in|ft|mi|m?s|sec|min|h|hrs?|days?|months?|years?|yrs?|°[cf]?|kcal|"
    "km/h|mph|[мск]?м[²³23]?|[мк]?г|м?л|шт|сек|мин|ч|дн|мес|лет"
)
_WITH_UNIT = re.compile(rf"(.{{0,24}}?\d)\s?({_UNITS})\.?", re.IGNORECASE)
_PLAIN = re.compile(r"-?([0-9]+)(?:([.,])([0-9]+))?")
_LOOKALIKES = str.maketrans("−–‒\u00a0\u202f\u2009’０１２３４５６７８９．，－％", "---   '0123456789.,-%")


def _convention(decimal: str, group: str) -> re.Pattern[str]:
    # Groups of two are the Indian lakh and crore.
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    return re.compile(rf"({whole})(?:[{decimal}]([0-9]*))?")


_CONVENTIONS = _convention(".", ","), _convention(",", ".")
_NO_GROUPS = str.maketrans("", "", ".,' ")


def split_unit(text: str) -> tuple[str, str] | None:
    """The number and the unit of "39.1 mm"."""
    match = _WITH_UNIT.fullmatch(text)
    return (match[1], match[2].lower()) if match and read_numeral(match[1]) else None


def symbol_of(numeral: str) -> str:
    """Its currency or per cent sign, spelled one way; or nothing."""
    match = None if numeral[-1:].isdecimal() and numeral[:1].isdecimal() else _SYMBOL.search(numeral)
    symbol = match[0].lower().removesuffix(".") if match else ""
    return _SAME_SYMBOL.get(symbol, symbol)


def read_numeral(text: str) -> tuple[float, float] | None:
    """Its value if the decimal mark is a point, and if it is a comma; NaN where it cannot be written that way."""
    if plain := _PLAIN.fullmatch(text):
        whole, mark, fraction = plain.groups()
        if not mark:
            return float(text), float(text)
        may_group = len(fraction) == 3 and len(whole) <= 3 and whole[0] != "0"
        grouped = float(text.replace(mark, "")) if may_group else math.nan
        return (float(text), grouped) if mark == "." else (grouped, float(text.replace(",", ".")))
    parts = _DRESSED.fullmatch((text if text.isascii() else text.translate(_LOOKALIKES)).removeprefix("'"))
    if not parts:
        return None
    signs = "".join(filter(None, parts.group("open", "sign", "inner_sign", "trailing_sign")))
    if len(signs) > 1 or (signs == "(") != bool(parts["close"]):
        return None
    sign = "" if signs in ("", "+") else "-"
    power = int((parts["exponent"] or "e0")[1:]) - (2 if parts["percent"] else 0)
    matches = [convention.fullmatch(parts["digits"]) for convention in _CONVENTIONS]
    with_point, with_comma = (
        float(f"{sign}0{match[1].translate(_NO_GROUPS)}.{match[2] or ''}e{power}") if match else math.nan
        for match in matches
    )
    return (with_point, with_comma) if any(matches) else None
