import torch
from letters import PROFILE, RULES, photo

from lmgraft import DraftOptions, draft_reply
from lmgraft.files.images import read_image
from lmgraft.models.vision import RESNET, Viewer

SMALL = DraftOptions(
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    reranker="cross-encoder/ms-marco-MiniLM-L6-v2",
    entailment="cross-encoder/nli-deberta-v3-small",
    answerer="deepset/tinyroberta-squad2",
)


def test_real_models_find_the_rule_and_the_date(tmp_path):
    (path := tmp_path / "message.txt").write_text("The dwelling is vacant. It became vacant on 3 May 2025.")
    result = draft_reply(path, rules=RULES, profile=PROFILE, options=SMALL)
    assert result.asks == ["questionnaire", "photos", "plans"]
    assert result.supplied[0].evidence == "It became vacant on 3 May 2025."
    assert all(each.ask in result.text for each in result.details)


def test_real_models_find_the_answer(tmp_path):
    (path := tmp_path / "message.txt").write_text("How long is a quote good for?")
    result = draft_reply(path, knowledge=RULES.with_name("guide.md"), rules=RULES, profile=PROFILE, options=SMALL)
    assert [each.answer for each in result.answers] == ["Quotes are valid for 30 days."]


def test_resnet_is_unsure_of_noise():
    keywords = Viewer(RESNET, torch.device("cpu")).keywords(read_image("noise", photo(0)))
    assert len({each.name for each in keywords}) == 5
    assert keywords[0].probability < 0.9
