"""Grade a small language model that learns in context, against SOA and against MWU."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import online_agents
import online_games as og

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
torch.set_num_threads(1)  # on a busy machine, more threads are far slower
tokenizer = AutoTokenizer.from_pretrained(NAME)
model = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)


@torch.no_grad()
def chances(prompt):
    """The model's probabilities that its reply starts with 0 and with 1, given that it is one of them."""
    chat = [{"role": "user", "content": prompt}]
    tokens = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    logits = model(**tokens, logits_to_keep=1).logits[0, -1]
    return logits[tokenizer.convert_tokens_to_ids(["0", "1"])].softmax(dim=0).tolist()


def likelier_label(prompts):
    return [str(int(one > zero)) for zero, one in map(chances, prompts)]


def weights(prompts):
    return [f"{zero:.4f}, {one:.4f}" for zero, one in map(chances, prompts)]


def which_expert(question):
    """The model is asked for one expert, and its probabilities are its weights."""
    return f"{question.rules}\n\n{question.history}\n\nWhich expert do you trust now? Reply with 0 or 1."


thresholds, experts = og.ClassificationGame("thresholds:7", horizon=12), og.ExpertsGame(2, 8, losses="binary")
classifier, forecaster = og.text_learner(likelier_label), og.text_learner(weights, prompt=which_expert)
print(online_agents.compare(thresholds, {"SmolLM2": classifier, "soa": "soa"}, max_calls=100))
print(online_agents.compare(experts, {"SmolLM2": forecaster, "mwu": "mwu"}, max_calls=50))
