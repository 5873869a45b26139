"""A seeded generator of English customer messages, for measuring speed and memory at any size.

An intent is something a customer wants done about some thing. The messages come from templates, so they are more
regular than real ones: judge speed on them, never quality.
"""

import random
from itertools import accumulate, product

THINGS = [
    names.split("|")
    for names in (
        "debit card|bank card", "credit limit|spending cap", "password|login code", "invoice|bill",
        "subscription|monthly plan", "parcel|package", "flight|plane ticket", "hotel room|hotel stay",
        "rental car|hire car", "insurance policy|cover", "mortgage|home loan", "savings account|deposit account",
        "phone number|mobile number", "email address|contact email", "gift voucher|gift card", "router|wifi box",
        "sim card|esim", "train ticket|rail pass", "appointment|consultation", "prescription|medication order",
        "electricity meter|smart meter", "gym membership|fitness pass", "loyalty points|reward miles",
        "direct debit|standing order", "tax form|tax statement", "warranty|guarantee", "laptop|notebook computer",
        "table reservation|restaurant booking", "parking permit|parking pass", "newsletter|mailing list",
        "baggage allowance|checked luggage", "pension|retirement fund", "payslip|salary statement",
        "concert ticket|festival pass", "grocery order|food delivery", "cloud storage|online backup",
        "television bundle|tv channels", "student discount|student rate", "profile photo|avatar",
        "boiler service|heating repair", "passport|travel document", "library card|borrower pass",
        "water supply|water contract", "software licence|product key", "bicycle|electric bike",
        "furniture order|sofa order", "overdraft|credit line", "voicemail|answering service",
        "language course|evening class", "security alarm|door camera",
    )
]  # fmt: skip
ACTIONS = {
    name: phrases.split("|")
    for name, phrases in {
        "cancel": "cancel|terminate|put an end to|get rid of",
        "change": "change|modify|edit|make a correction to",
        "renew": "renew|extend|prolong|get another year of",
        "activate": "activate|enable|switch on|start using",
        "track": "track|check the status of|follow the progress of|get news of",
        "refund": "get a refund for|be reimbursed for|get my money back for|claim a repayment on",
        "pay": "pay for|settle the balance on|make a payment towards|clear what I owe on",
        "price": "see the price of|find out the cost of|understand the fees on|get a quote for",
        "transfer": "transfer|hand over|give someone else|put my partner's name on",
        "pause": "pause|suspend|temporarily freeze|take a break from",
        "upgrade": "upgrade|get a better version of|move to the premium tier of|improve",
        "downgrade": "downgrade|get a cheaper version of|move to the basic tier of|scale back",
        "recover": "recover|get back|restore|regain access to",
        "complain": "complain about|file a complaint about|say how unhappy I am with|raise a grievance over",
        "document": "download the paperwork for|print a certificate for|get a pdf about|have written proof of",
        "fraud": "report fraud on|flag suspicious activity on|report the theft of|stop a scammer using",
        "repair": "fix|troubleshoot|repair a fault with|solve an error with",
        "history": "view the history of|list past activity on|see last year's records of|look through the log of",
        "abroad": "use another country's version of|travel abroad with|go overseas with|emigrate with",
        "agent": "talk to a person about|call an adviser about|reach a human about|chat with staff about",
    }.items()
}
GREETINGS = ["", "", "", "", "", "", "Hi, ", "Hello, ", "Good morning, ", "Sorry, ", "Quick question: ", "Hey "]
FRAMES = [
    "how do I {}?", "I want to {}", "can I {}?", "I need to {}.", "help me {}", "is it possible to {}?",
    "where can I {}?", "I'd like to {}", "what should I do to {}?", "I am trying to {}", "{}", "please let me {}.",
]  # fmt: skip
OWNERS = ["my", "my", "my", "the", "our", "this", "my new", "my old"]
DETAILS = [
    "", "", "", "", "", "", " today", " online", " in the app", " right now", " before {day}", " by {day}",
    " from {month}", " in {month}", " in {city}", " while in {city}", ", reference {number}", " (order {number})",
]  # fmt: skip
FILLERS = {
    "day": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "the weekend", "tomorrow"],
    "month": ["January", "February", "March", "April", "June", "July", "September", "October", "December"],
    "city": ["Leeds", "Dublin", "Boston", "Madrid", "Toronto", "Sydney", "Lagos", "Mumbai", "Oslo", "Denver"],
}
CLOSINGS = [*[""] * 12, " Thanks", " Thank you!", " It's urgent.", " I already asked last week.", " Any idea?"]
TYPO_RATE = 0.1
# Sizes fall with rank as in real logs: among 200 intents, the largest is some 20 times the smallest.
SKEW = 0.7


def utterances(rows: int, intents: int = 200, seed: int = 0) -> tuple[list[str], list[str]]:
    """Distinct texts and their intents' names, shuffled. Every intent has a row if there are enough rows."""
    rng = random.Random(seed)
    possible = list(product(ACTIONS, THINGS))
    if not 1 <= intents <= len(possible):
        raise ValueError(f"The generator knows from 1 to {len(possible)} intents, not {intents}.")
    chosen = rng.sample(possible, intents)
    weights = list(accumulate((rank + 3) ** -SKEW for rank in range(intents)))
    drawn = chosen[:rows] + rng.choices(chosen, cum_weights=weights, k=max(0, rows - intents))
    rng.shuffle(drawn)
    texts, seen = [], set()
    for action, names in drawn:
        while (text := _message(rng, action, names)).casefold() in seen:
            pass
        seen.add(text.casefold())
        texts.append(text)
    return texts, [f"{action}_{names[0].replace(' ', '_')}" for action, names in drawn]


def _message(rng: random.Random, action: str, names: list[str]) -> str:
    fillers = {kind: rng.choice(values) for kind, values in FILLERS.items()}
    detail = rng.choice(DETAILS).format(number=rng.randrange(10_000, 100_000), **fillers)
    request = f"{rng.choice(ACTIONS[action])} {rng.choice(OWNERS)} {rng.choice(names)}{detail}"
    text = rng.choice(GREETINGS) + rng.choice(FRAMES).format(request) + rng.choice(CLOSINGS)
    at = rng.randrange(1, len(text))
    if rng.random() < TYPO_RATE and text[at].isalpha() and text[at - 1].isalpha():
        text = text[:at] + text[at + 1 :]
    return text[0].upper() + text[1:]
