from annotation import answering, formats, importing
from annotation.jobs.runner import run_pending
from annotation.models import Job, Verdict

TOPICS = {
    "delivery": "where is my parcel|my parcel is late|track my parcel please|parcel has not arrived|"
    "when does the parcel arrive|still waiting for the parcel",
    "refund": "i want a refund|refund my money|how do i get a refund|refund has not come through|"
    "please refund the order|can i have a full refund",
    "password": "i forgot my password|reset my password|password does not work|change the password please|"
    "need a new password|lost password for the account",
    "hours": "what are your opening hours|opening hours on sunday|opening hours of the shop|holiday opening hours|"
    "tell me the opening hours|late opening hours today",
}
SHOP = {text: intent for intent, texts in TOPICS.items() for text in texts.split("|")}


def work(project):
    """Run the jobs that are due, which must all succeed."""
    run_pending()
    assert not list(project.jobs.filter(state=Job.State.FAILED).values_list("kind", "error"))
    project.refresh_from_db()


def load(project, user, content, name="file.csv", trusted=True, out_of_scope=()):
    content = content.encode() if isinstance(content, str) else content
    batch = importing.start(project, user, name, formats.read(content, name), trusted, out_of_scope)
    work(project)
    batch.refresh_from_db()
    return batch


def find(project, text):
    return project.all_utterances.get(text=text)


def say(project, user, left, right, verdict):
    """Answer on two texts."""
    return answering.answer(project, user, find(project, left).pk, find(project, right).pk, verdict)[0]


def play(project, user, answers, truth=SHOP):
    """Answer the queue rightly, with a refit after each answer."""
    for _ in range(answers):
        for pair in answering.next_pairs(project, user):
            verdict = Verdict.of(truth[pair.left.text] == truth[pair.right.text])
            answering.answer(project, user, pair.left_id, pair.right_id, verdict)
            work(project)
