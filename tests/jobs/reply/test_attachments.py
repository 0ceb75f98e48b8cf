from pdfs import pdf

from lmgraft.jobs.reply.attachments import open_attachment
from lmgraft.jobs.reply.mail.message import Attachment


def test_fields_inherit_their_type_and_their_group_is_no_field():
    content = pdf("Questionnaire", {"heating": "gas", "checked": ""}, group="home")
    fields = open_attachment(Attachment(name="form.pdf", content=content)).fields
    assert {name: field.value for name, field in fields.items()} == {"home.heating": "gas", "home.checked": ""}
