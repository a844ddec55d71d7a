"""The evolver writes in the language of its task. English phrases are the keys to the Chinese ones."""

import re
from collections.abc import Callable

Say = Callable[[str], str]

HAN = re.compile("[\u4e00-\u9fff]")
KANA = re.compile("[\u3040-\u30ff]")
CHINESE = {
    "When to use": "适用场景",
    "Prerequisites": "前置条件",
    "Procedure": "执行协议",
    "Quick test": "快速测试",
    "Common pitfalls": "常见陷阱",
    "Acceptance checklist": "验收清单",
    "Evolution history": "进化历史",
    "None.": "无。",
    "None found yet.": "暂未发现。",
    "Follow the instructions above.": "按上文的说明执行。",
    "Run the script from this skill's folder:": "在本技能的目录下运行脚本：",
    "Replace the arguments with the user's input.": "把参数换成用户的输入。",
    "Give the user what it prints.": "把输出结果交给用户。",
    "Check: ": "检查：",
    "Expected output:": "预期输出：",
    "Expected output contains:": "预期输出包含：",
    "Expected output matches:": "预期输出匹配：",
    "Expected output lacks:": "预期输出不含：",
    "Expected output contains what this command prints:": "预期输出包含以下命令的输出：",
    "Expected output passes this check:": "预期输出通过以下检查：",
    "Expected exit code: 0": "预期退出码：0",
    "Given {input}, the output is {output}": "输入 {input} 时，输出 {output}",
    "The output agrees with an independent program": "输出与独立程序的结果一致",
    " (verified {date})": "（已验证 {date}）",
    "passed in round {number}.": "第 {number} 轮通过。",
    "Round {number}": "第 {number} 轮",
    "wrong instructions": "指令错误",
    "script error": "脚本错误",
    "missing dependency": "缺少依赖",
    "missing credential or permission": "缺少凭证或权限",
    "external service unavailable": "外部服务不可用",
    "environment or encoding": "环境或编码问题",
    "wrong output": "输出内容错误",
    "faulty test": "测试用例有误",
    "Diagnosis of round {number}": "第 {number} 轮诊断",
    "Result": "执行结果摘要",
    "{passing} of {total} checks passed": "{total} 项检查中 {passing} 项通过",
    "Failed step": "失败步骤",
    "Root cause": "根因分类",
    "Evidence": "证据",
    "Plan": "修改计划",
    "Compared with the last round": "与上轮对比",
    "the same": "相同",
    "different": "不同",
    "Skill Evolver report": "Skill Evolver 产出报告",
    "Skill": "技能名称",
    "Rounds": "总轮次",
    "Final status": "最终状态",
    "Passed ✅": "通过 ✅",
    "Not passed ❌": "未通过 ❌",
    "Path": "路径",
    "Main changes": "主要变更",
    "Known limits": "已知限制",
    "Unsolved": "未解决的问题",
    "What it needs from you": "需要您提供",
    "Every check passed, and the result waits for review.": "所有检查均已通过，结果等待审核。",
    "It reached the limit on rounds.": "已达到轮次上限。",
    "Two rounds in a row ended in the same diagnosis.": "连续 2 轮得出相同诊断，无法自行突破。",
    "Too many drafts in a row failed the self-check.": "逻辑自检连续失败，已达到上限。",
    "It could not set up a test that would prove success.": "无法建立足以证明成功的测试。",
    "Say more exactly what the agent should do, with an example of a good answer.": (
        "请更具体地说明代理应该怎么做，并给出一个好的示例。"
    ),
    "Give a hint about the method as a constraint, or use a stronger model.": (
        "请在约束中提示实现方法，或换用更强的模型。"
    ),
    "Install the dependency for the whole system, or rule it out in a constraint.": (
        "请在系统中安装该依赖，或在约束中排除它。"
    ),
    "The sandbox holds no credentials. Give a criterion that needs none.": (
        "沙箱中没有凭证，请提供不需要凭证的验收标准。"
    ),
    "Check that the service is up, and that SKILLGENE_SANDBOX_NETWORK allows it.": (
        "请确认外部服务可用，且 SKILLGENE_SANDBOX_NETWORK 允许联网。"
    ),
    "Say which environment or encoding the skill must work in.": "请说明技能需要在什么环境或编码下工作。",
    "Check the acceptance criteria, then start a new run.": "请检查验收标准，然后重新运行。",
    "Give a criterion with an example, such as: Given `2 3`, prints `5`": (
        "请提供带示例的验收标准，例如：输入 `2 3`，输出 `5`"
    ),
    "Resume the run when you are ready.": "准备好后可继续运行。",
    "It was tested only on the inputs in its quick test.": "仅用快速测试中的输入验证过。",
    "The model wrote some of the checks. Read them in the quick test.": "部分检查由模型编写，请在快速测试中核对。",
    "No check enforces this constraint: {constraint}": "此约束没有对应的检查：{constraint}",
    "The starting revision also met these criteria.": "起始版本同样满足这些验收标准。",
}


def speaker(goal: str) -> Say:
    """Japanese shares characters with Chinese, and gets English headings like any other language."""
    return CHINESE.__getitem__ if HAN.search(goal) and not KANA.search(goal) else str
