"""Training the paper's two networks, by either method."""

from sayback.joint.system import SequenceSystem
from sayback.joint.training.joint import joint_stages
from sayback.joint.training.paired import paired_stages
from sayback.joint.training.rewards import on_ids
from sayback.joint.training.task import JointTask
from sayback.networks.search.targets import HEADROOM
from sayback.records.fields import summarise
from sayback.training.record_run import RecordRun


def train_sequence(run: RecordRun) -> SequenceSystem:
    config = run.config
    tokenizer = run.pretrained_tokenizer(list(summarise(run.material.all_records()))) or run.material.learn_tokenizer(
        config.tokens
    )
    examples = run.material.encode(tokenizer, config.tokens.max_length)
    system = SequenceSystem(
        method=run.method,
        network=run.network,
        config=config,
        tokenizer=tokenizer,
        longest_text=int(HEADROOM * max(map(len, [*(pair.text for pair in examples.pairs), *examples.texts]))),
        longest_record=int(HEADROOM * max(map(len, [*(pair.record for pair in examples.pairs), *examples.records]))),
    )
    task = JointTask(
        system.generator,
        system.parser,
        system.text_bounds,
        system.record_bounds,
        examples,
        config.training,
        len(tokenizer),
        on_ids(run.reward, tokenizer) if run.reward else None,
    )
    stages = joint_stages(task, config.joint) if run.method == "joint" else paired_stages(task)
    run.train(system, system.networks, stages, run.budget)

    if system.training["stage"] != stages[-1].name:
        run.say("The run ended in its warm-up, before any unpaired data was used. Resume it with more to spend.")
    if (lowest := min(entry["dev_loss"] for entry in system.log if entry["best"])) < system.training["dev_loss"]:
        run.say(
            f"The warm-up reached a lower development loss ({lowest:.3f}) than joint learning did. "
            "For these data, --method paired may do better."
        )
    return system
