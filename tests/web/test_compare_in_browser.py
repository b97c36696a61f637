from base64 import b64encode

from playwright.sync_api import expect

from kinlens.evidence import verify, wording

expect.set_options(timeout=20_000)


def give(page, side, *files):
    page.set_input_files(f"[data-side={side}] [type=file]", files)


def face(page, side, number):
    return page.locator(f"[data-side={side}]").get_by_label(f"Face {number} of")


def test_compare_shows_the_librarys_evidence_and_follows_the_prior(visit, photos, sface):
    a, b = photos / "eileen.jpg", photos / "grace.jpg"
    page = visit()
    give(page, "a", a)
    give(page, "b", b)
    found = verify(a, b, model=sface, prior=0.9)
    card = page.locator(".evidence")
    for words in (wording.headline(found), wording.describe_ratio(found.log10_lr), wording.CAUTION):
        expect(card).to_contain_text(words)
    expect(card.locator("dt")).to_contain_text(["Eyes", "Nose", "Mouth and chin"])
    page.get_by_label("Very likely").check()
    expect(card.locator("output")).to_have_text(wording.percent(found.probability))

    page.get_by_label("They might be").select_option("grandparent")
    found = verify(a, b, model=sface, prior=0.9, relation="grandparent")
    expect(card).to_contain_text(wording.describe_ratio(found.log10_lr))
    expect(card.locator("output")).to_have_text(wording.percent(found.probability))

    page.locator("[data-side=b]").get_by_text("Remove").click()
    expect(card).to_have_count(0)


def test_the_face_picked_in_a_group_photo_is_the_one_compared(visit, photos):
    page = visit()
    give(page, "a", photos / "grace.jpg")
    give(page, "b", photos / "both.jpg")
    expect(page.get_by_text("Click the face that you mean")).to_be_visible()
    expect(page.locator("#result")).to_be_empty()
    face(page, "b", 2).click()
    expect(page.locator(".evidence")).to_contain_text("the same person")
    expect(page.locator(".scale")).to_have_count(0)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".scale")).to_be_visible()


def test_a_third_side_makes_a_trio_on_a_phone(visit, photos):
    page = visit(phone=True)
    page.get_by_role("button", name="Add a second parent").click()
    give(page, "a", photos / "both.jpg")
    face(page, "a", 1).click()
    page.locator("[data-side=b]").get_by_text("Use the same group photo").click()
    face(page, "b", 2).click()
    give(page, "c", photos / "mirrored.jpg")
    expect(page.locator(".evidence")).to_contain_text("Two of these are probably the same person")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_bad_upload_is_named_and_the_good_one_beside_it_stays(visit, photos):
    page = visit()
    files = {
        name: b64encode((photos / name).read_bytes()).decode()
        for name in ("broken.jpg", "grace.jpg")
    }
    dropped = page.evaluate_handle(
        """(files) => {
          const transfer = new DataTransfer();
          for (const [name, text] of Object.entries(files)) {
            const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
            transfer.items.add(new File([bytes], `<i>${name}`));
          }
          return transfer;
        }""",
        files,
    )
    side = page.locator("[data-side=a]")
    side.dispatch_event("drop", {"dataTransfer": dropped})
    expect(side.get_by_role("alert")).to_contain_text("<i>broken.jpg: not an image")
    expect(face(page, "a", 1)).to_be_checked()


def test_search_with_a_photo(visit, photos, eileen, grace):
    page = visit("search")
    give(page, "a", photos / "grace.jpg")
    expect(page.locator("#relatives .name")).to_have_text([eileen.label])
    page.locator("#result .tile").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(grace.label)
