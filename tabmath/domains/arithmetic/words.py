"""What the words of English and Chinese problems do. Other languages go without this knowledge."""

import re

from tabmath.domains.arithmetic.reader import HAN


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Common in English, and no common word of its neighbours.
ONLY_ENGLISH = _listed("""
    the how what many much has have had and are were there each does did if with find for she they
    from by his its it than this that to you your who which why where when buys gets costs""")
# These say nothing of what a story is about.
PLAIN = ONLY_ENGLISH | _listed("""
    a an as at be been being but can could do he her hers him i in into is me my of off on or our
    out over s should so some t their them then these those up us was we will would all altogether
    together total combined both now left remain remains remaining still more less fewer most other
    another every per after before first last next end finally originally initially start begin
    beginning number amount difference between sum get got need needs needed make made take took use
    used able must not no only just same one times about calculate determine compute please
    pay cost money change
    的 了 是 有 在 和 与 这 那 这个 这些 那么 则 共 一共 共有 总共 还 还有 还剩 剩 剩下 多少 几
    多 少 比 每 个 要 需 需要 可以 可 能 求 问 请问 应 应该 现在 原来 原有 平均 他 她 它 他们 它们
    为 把 用 中 后 就 才 又 再 都 各 一 一个 这样 照 如果 等于 约 大约 到 从 已经 至少 最多""")

# A clause that has one of these asks for something, with or without a question mark.
ASKING = re.compile(
    r"\b(how|what|which)\b|(^|[,:] |\b(and|then|please|to|so) )(find|calculate|compute|determine"
    r"|solve|evaluate|simplify|convert|work out|figure out|estimate|express|round|add|subtract"
    r"|multiply|divide|count|give|tell|state|write|show|identify|complete|fill|increase|decrease"
    r"|reduce|double|halve|share|split|take)\b"
    r"|多少|几|求|问|算|化简|什么|多[长大远高重宽深厚久]|[?=_□]|\( ?\)|\(\s?\(\s?\("
)
# What is asked for with one of these is a number, though the story may never name it.
QUANTITY = re.compile(
    r"\bhow (?!(is|are|was|were|do|does|did|can|come)\b)|\b(number|total|sum|difference|product"
    r"|quotient|remainder|result|answer|value|amount|average|mean|median|range|ratio|rate|fraction"
    r"|percent\w*|decimal|probability|chance|odds|share|part|portion|cost|price|pay\w*|bill|change"
    r"|profit|loss|gain|earn\w*|income|revenue|salary|wage|saving|balance|budget|expense|discount"
    r"|tax|tip|interest|fee|charge|money|dollar|cent|age|old|year|month|week|day|hour|minute|second"
    r"|time|duration|speed|pace|distance|length|width|height|depth|weight|mass|area|perimeter"
    r"|volume|capacity|size|radius|diameter|circumference|angle|measure\w*|temperature|elevation"
    r"|altitude|score|grade|count|population|quantity|increase|decrease|maximum|minimum|left"
    r"|remain\w*|altogether|combined|worth|net|deficit|surplus|x|spen\w+|owe)s?\b"
    r"|多少|几|多[长大远高重宽深厚久]|[=_□数和差积商率比值价量长宽高重积度龄倍]|利润|时间|距离|路程"
)
# And what is asked for with one of these is not.
NO_QUANTITY = re.compile(
    r"^(who|whose|why|where)\b|^what (colou?r|kind|sort|type)\b|^what .{,30}\b(name|colou?r)\b"
    r"|为什么|什么颜色|什么名字|在哪[里儿]|天气"
)
ENDS_SENTENCE = frozenset(".?!。;")
ENDS_CLAUSE = ENDS_SENTENCE | {",", ":"}
AUXILIARIES = _listed("do does did will would can")  # In a question, its subject follows one.
TITLES = _listed("mr mrs ms dr st")  # Their full stop ends nothing.


def is_word(word: str) -> bool:
    return word[0].isalpha()


def is_topic(word: str) -> bool:
    return is_word(word) and word not in PLAIN and word not in TITLES


def stem(word: str) -> str:
    """The same for most forms of an English word.

    >>> {stem(word) for word in ("bake", "bakes", "baked", "baking")}, stem("candies")
    ({'bak'}, 'candy')
    """
    if len(word) < 4 or HAN.match(word):
        return word
    word = re.sub("ie[sd]?$", "y", word)
    return re.sub(r"(?<=...)(ing|ed|es|(?<!s)s|e)$", "", word)
