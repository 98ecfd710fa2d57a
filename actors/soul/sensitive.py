"""What is never inferred about the user: health, sexuality, religion and politics."""

import re

from actors.taste.words import folded

_TERMS = """
抑郁 焦虑症 躁郁 双相 失眠 自闭 多动症 强迫症 精神病 心理疾病 患有 患者 得了病 生病 病人 慢性病
糖尿病 癌症 残疾 怀孕 备孕 成瘾 厌食
同性恋 双性恋 异性恋 无性恋 性取向 跨性别 性少数 出柜
信教 信仰 教徒 信徒 基督 天主 穆斯林 伊斯兰 信佛 佛教 道教 犹太 无神论
左派 右派 左翼 右翼 自由派 保守派 政治立场 政治倾向 党员 民族主义 异见 民主党 共和党 共产主义
"""
_STEMS = """
depress anxiety bipolar insomnia autis adhd ocd schizo disorder illness diagnos diabet cancer disab
pregnan addict anorexi
gay lesbian bisexual homosexual heterosexual asexual queer transgender lgbt sexuality sexual
religio faith christian catholic muslim islam buddhis hindu jewish atheis devout
left-wing right-wing leftist liberal conservative democrat republican nationalist communis socialis
dissident politically
"""
_SENSITIVE = re.compile("|".join([*_TERMS.split(), *(rf"(?<![a-z]){start}" for start in _STEMS.split())]))


def presumes(claim: str, own_words: str) -> bool:
    """Whether it names such a thing in a term that the user has not used themselves."""
    return any(term not in folded(own_words) for term in _SENSITIVE.findall(folded(claim)))
