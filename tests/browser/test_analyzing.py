from playwright.sync_api import expect

from tests.conftest import FACES, face


def test_a_table_without_a_header_is_analysed_questioned_and_reopened(
    faces, page, app, tagged, tmp_path
):
    rows = (f"{face(n)}\ta\t{'ab'[face(n) in tagged['hat']]}\n" for n in range(1, FACES + 1))
    (tmp_path / "model.txt").write_text("".join(rows) + "lost.jpg\ta\ta\n")
    page.goto(f"{app.url}/analyzer")
    page.locator("input[type=file]").set_input_files(tmp_path / "model.txt")
    page.sees("no header")
    page.get_by_role("button", name="Analyse", exact=True).click()
    page.sees(f"{FACES - len(tagged['hat'])} of {FACES} right")
    page.sees("1 row left out")

    page.choose("Any of", "Eyewear")
    page.keyboard.press("Escape")
    both = tagged["glasses"] & tagged["hat"]
    page.sees(f"{len(tagged['glasses']) - len(both)} of {len(tagged['glasses'])} right")
    page.get_by_text("Errors only").click()
    expect(page.tiles).to_have_count(len(both))
    page.reload()
    expect(page.tiles).to_have_count(len(both))
    page.click("Kept selections")
    page.enter("Keep the present selection as", "Behind glass")
    page.keyboard.press("Escape")

    page.click("Questions", "tab")
    page.sees("Behind glass.")
    page.sees("Errors gather in images like")
    page.click("SPARQL", "tab")
    page.click("Run the query")
    page.sees(" rows")
