"""Conversations that exercise what chat templates branch on."""

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "forecast",
            "description": "The weather <today> in a city, such as Zürich & 東京.",
            "parameters": {
                "type": "object",
                "properties": {
                    "city": {"type": "string", "description": "Its name."},
                    "unit": {"type": "string", "description": "Of heat.", "enum": ["C", "F"]},
                },
                "required": ["city"],
            },
        },
    }
]

CALL = {
    "id": "call00001",
    "type": "function",
    "function": {"name": "forecast", "arguments": {"city": "Zürich", "unit": "C"}},
}


def said(role, content, **fields):
    return {"role": role, "content": content, **fields}


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


def conversations(text):
    ask, answer = said("user", f" Is it cold? {text}\n"), said("assistant", f"{text} No. ")
    return [
        [ask],
        [said("system", f"Be brief. {text}"), ask, answer, said("user", text + "Why?")],
        [ask, said("assistant", "Yes.", reasoning=f"It snows. {text}", tool_calls=None)],
        [ask, said("assistant", f"<think>\nHm. {text}\n</think>\n\nYes."), ask, answer],
        [
            ask,
            said("assistant", None, tool_calls=[CALL]),
            said("tool", f'{{"heat": -3}} {text}', tool_call_id="call00001", name="forecast"),
            answer,
            ask,
        ],
        [
            ask,
            said("assistant", "", tool_calls=[CALL]),
            said("tool", text, tool_call_id="call00001"),
        ],
    ]
