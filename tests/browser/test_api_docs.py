from playwright.sync_api import expect


def test_the_docs_render_offline_and_run_an_example(app):
    page = app.page
    page.get_by_role("link", name="API docs").click()
    operation = page.locator(".opblock", has=page.locator("[data-path='/v1/risk']"))
    operation.locator(".opblock-summary-control").click()
    expect(operation.locator("textarea")).to_contain_text("model")
    operation.get_by_role("button", name="Execute").click()
    answer = operation.locator(".live-responses-table .response")
    expect(answer.locator(".response-col_status")).to_have_text("200")
    expect(answer).to_contain_text("confusion")


def test_the_docs_show_a_routes_other_formats_and_run_one(app):
    page = app.page
    page.get_by_role("link", name="API docs").click()
    operation = page.locator(".opblock", has=page.locator("[data-path='/v1/boundary']"))
    operation.locator(".opblock-summary-control").click()
    expect(operation.get_by_role("cell", name="application/geo+json", exact=True)).to_be_visible()
    operation.locator("[data-param-name='format'] select").select_option("csv")
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table .response")).to_contain_text("line,left,right,x,y")
