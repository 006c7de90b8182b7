"""What a transformers class implies that its files leave unsaid."""

from typing import NamedTuple


class Family(NamedTuple):
    """Classes with one pipeline and one set of default roles."""

    name: str
    members: str  # as `tokenizer_class` spells them, less "Tokenizer", or as `model_type` does
    roles: dict[str, str]


def _roles(**texts: str) -> dict[str, str]:
    return {f"{role}_token": text for role, text in texts.items()}


BERT = Family(
    "BERT",
    "bert convbert distilbert electra layoutlm mobilebert squeezebert megatron-bert ernie "
    "dprcontextencoder dprquestionencoder",
    _roles(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]"),
)
GPT2 = Family(
    "GPT-2",
    "gpt2 gpt_neo gptj opt",
    _roles(bos="<|endoftext|>", eos="<|endoftext|>", unk="<|endoftext|>"),
)
ROBERTA = Family(
    "RoBERTa",
    "roberta bart longformer data2vec-text",
    _roles(bos="<s>", eos="</s>", unk="<unk>", sep="</s>", pad="<pad>", cls="<s>", mask="<mask>"),
)
_FAMILIES = [
    BERT,
    GPT2,
    ROBERTA,
    Family("XLM-RoBERTa", "xlmroberta xlm-roberta camembert", ROBERTA.roles),
    Family("T5", "t5 mt5", _roles(eos="</s>", unk="<unk>", pad="<pad>")),
    Family("Llama", "llama", _roles(bos="<s>", eos="</s>", unk="<unk>")),
    Family(
        "Gemma", "gemma", _roles(bos="<bos>", eos="<eos>", unk="<unk>", pad="<pad>", mask="<mask>")
    ),
]


def family_of(class_name: str | None) -> Family | None:
    member = (class_name or "").removesuffix("Fast").removesuffix("Tokenizer").lower()
    return next((family for family in _FAMILIES if member in family.members.split()), None)
