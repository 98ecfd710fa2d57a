"""What the user is told when a model fails. `{site}`, `{url}` and `{model}` come from its endpoint."""

from actors.llm.calls import Fault
from storage.wording import Text

BY_FAULT = {
    Fault.KEY: Text(
        "{site} 不接受这个 API 密钥。请在设置中检查密钥，以及它是否有权使用该模型。",
        "{site} rejected the API key. Check the key in the settings, and that it may use this model.",
    ),
    Fault.BALANCE: Text(
        "{site} 的账户余额不足。请充值，或换用其他模型。",
        "The account at {site} is out of credit. Top it up, or choose another model.",
    ),
    Fault.MODEL: Text(
        "{site} 没有名为“{model}”的模型。请在设置中从模型列表里选一个。",
        '{site} has no model named "{model}". Choose one from its list in the settings.',
    ),
    Fault.ADDRESS: Text(
        "{url} 不是模型接口。请对照服务商的文档检查 base_url。",
        "{url} is not a model's API. Check base_url against the provider's documentation.",
    ),
    Fault.CERTIFICATE: Text(
        "{site} 的证书验证失败。请检查电脑的日期，以及是否有代理或杀毒软件在拦截 HTTPS；"
        "如果是自签名证书，请用 SSL_CERT_FILE 指定它。",
        "The certificate of {site} failed verification. Check this computer's date, and whether a proxy or "
        "antivirus program intercepts HTTPS. For a certificate of your own, name its file in SSL_CERT_FILE.",
    ),
    Fault.BUSY: Text(
        "{site} 正忙或暂时出了故障，请稍后再试。", "{site} is busy or has a passing fault. Try again later."
    ),
    Fault.OPTION: Text(
        "{site} 不支持请求中的一个选项，将改用更简单的请求。",
        "{site} does not support an option of the request, so a plainer one will be used.",
    ),
    Fault.TOO_LONG: Text(
        "请求超出了 {site} 上模型的长度上限。请把 context_tokens 设为模型实际的上下文长度。",
        "The request is too long for the model at {site}. Set context_tokens to the model's real window.",
    ),
    Fault.CONTENT: Text(
        "{site} 的内容审核拒绝了这次请求。如果经常出现，请换用其他模型。",
        "The content filter of {site} refused this request. If that happens often, choose another model.",
    ),
    Fault.REQUEST: Text(
        "{site} 拒绝了这次请求。请检查服务商和模型的设置。",
        "{site} refused the request. Check the provider and the model in the settings.",
    ),
    Fault.UNUSABLE_REPLY: Text(
        "{site} 没有给出可用的回答。如果经常出现，请换用其他模型。",
        "{site} gave no usable answer. If that happens often, choose another model.",
    ),
}
NO_KEY = Text(
    "{site} 需要 API 密钥，且只能含英文字母、数字和符号。请在设置中填写。",
    "{site} needs an API key, of plain letters, digits and signs. Enter it in the settings.",
)
BAD_ADDRESS = Text(
    "模型的 base_url 不是有效的网址，请在设置中更正。",
    "The model's base_url is not a valid address. Correct it in the settings.",
)
REGION = Text(
    "{site} 不向你所在的地区提供服务。请换用其他服务商，或检查网络设置。",
    "{site} does not serve your region. Choose another provider, or check the network settings.",
)
UNREACHABLE = Text("无法连接 {site}：{why}。", "Could not reach {site}: {why}.")
NOT_RUNNING = Text(
    "请确认模型服务已经启动，且地址和端口无误",
    "check that the model's server is running, at this address and port",
)
TOO_SLOW = Text(
    "{site} 在 {seconds} 秒内没有答完。请稍后再试，或换用更快的模型。",
    "{site} did not finish within {seconds} seconds. Try again later, or choose a faster model.",
)
BROKE_OFF = Text(
    "{site} 的回答中途断开了。请检查网络，稍后再试。",
    "The answer from {site} broke off. Check your network, and try again later.",
)
ONLY_REASONING = Text(
    "{site} 上的模型把输出额度全用在了思考上，没有给出回答。请换用不带深度思考的模型。",
    "The model at {site} spent its whole allowance on reasoning, and gave no answer. Choose one that reasons less.",
)
CUT_PROMPT = Text(
    "{site} 的上下文长度不够，丢掉了一部分请求。请调大 Ollama 的 OLLAMA_CONTEXT_LENGTH，或调小 context_tokens。",
    "{site} dropped part of the request to fit its window. Raise OLLAMA_CONTEXT_LENGTH, or lower context_tokens.",
)
QUOTING = Text("{sentence}（对方的答复：{said}）", "{sentence} (It said: {said})")
