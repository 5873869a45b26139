"""The Answer screen under impatient hands."""

from playwright.sync_api import expect


def texts(page):
    expect(page.locator("#question")).to_be_visible()
    return page.locator(".side .utterance").all_text_contents()


def answered(page, count):
    expect(page.locator("#answered")).to_contain_text(f"{count} answer")


def test_a_held_key_and_a_double_click_each_give_one_answer(page, demo):
    page.goto(f"{demo}answer/")
    page.keyboard.down("s")
    answered(page, 1)
    for _ in range(10):
        page.keyboard.down("s")
    page.keyboard.up("s")
    page.locator("#different").dblclick(delay=150)
    answered(page, 2)
    page.reload()
    answered(page, 2)


def test_quick_presses_on_a_slow_connection_answer_only_the_pair_on_screen(page, demo):
    held = []
    page.route("**/give/", lambda route: held.append(route))
    page.goto(f"{demo}answer/")
    for _ in range(20):
        page.keyboard.press("d")
    page.wait_for_selector("#question.htmx-request")
    while not held:
        page.wait_for_timeout(20)
    assert len(held) == 1
    held[0].continue_()
    answered(page, 1)


def test_the_back_button_does_not_bring_back_an_answered_pair(page, demo):
    page.goto(f"{demo}answer/")
    first = texts(page)
    page.keyboard.press("s")
    answered(page, 1)
    page.goto("/")
    page.go_back()
    assert texts(page) != first


def test_a_comment_is_typed_without_answering_and_saved_with_the_answer(page, demo):
    page.goto(f"{demo}answer/")
    page.keyboard.press("c")
    page.keyboard.type("depends on the sender")
    page.keyboard.press("Enter")
    page.keyboard.press("n")
    answered(page, 1)
    page.goto(f"{demo}answers/")
    assert "depends on the sender" in page.content()


def test_guidelines_and_help_are_one_key_away(page, demo):
    page.goto(f"{demo}answer/")
    page.keyboard.press("g")
    expect(page.get_by_role("dialog", name="Guidelines")).to_contain_text("language model")
    page.keyboard.press("s")
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys on this page")).to_contain_text("Not sure")
    page.reload()
    answered(page, 0)


def test_an_answer_that_did_not_arrive_says_so_and_stays_on_screen(page, demo):
    page.route("**/give/", lambda route: route.abort())  # before the page loads, or a quick request may slip by
    page.goto(f"{demo}answer/")
    first = texts(page)
    page.keyboard.press("s")
    expect(page.locator("#toasts")).to_contain_text("not saved")
    assert texts(page) == first
    page.problems.clear()  # the browser logs the request that we broke
