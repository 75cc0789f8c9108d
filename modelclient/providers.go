package modelclient

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

const (
	openAIHost = "api.openai.com"
	openAIBase = "https://" + openAIHost + "/v1"
	geminiBase = "https://generativelanguage.googleapis.com/v1beta/openai"

	defaultContextTokens = 16384
	maxReplyTokens       = 4096
)

// A provider is all that differs between one kind of server and another.
type provider struct {
	dialect dialect
	url     *url.URL
	key     string
	fix     fixes
}

// providers has, for each prefix of a spec, the function that configures its provider.
var providers = map[string]func(model string, opts Options) (provider, error){
	"ollama": ollamaProvider,
	"openai": openAIProvider,
	"gemini": geminiProvider,
}

func ollamaProvider(model string, opts Options) (provider, error) {
	address, source := opts.address("OLLAMA_HOST")
	base, err := parseOllamaHost(address)
	if err != nil {
		return provider{}, fmt.Errorf("%s %w", source, err)
	}
	contextTokens, err := ollamaContextTokens(opts)
	if err != nil {
		return provider{}, err
	}
	show := "`ollama show " + model + "`"
	return provider{
		dialect: ollamaDialect{model: model, contextTokens: contextTokens},
		url:     endpointURL(base, "/api/chat"),
		fix: fixes{
			unreachable: "start it with `ollama serve`, or correct " + source,
			notFound:    "run `ollama pull " + model + "`, or correct " + source,
			key:         "check the credentials in " + source,
			context: "raise OLLAMA_CONTEXT_LENGTH, now " + strconv.Itoa(contextTokens) +
				", up to the context length in " + show + "; past that, use another model",
			capability: "choose a model that can: " + show + " lists this one's capabilities",
		},
	}, nil
}

func ollamaContextTokens(opts Options) (int, error) {
	setting := opts.Getenv("OLLAMA_CONTEXT_LENGTH")
	if setting == "" {
		return defaultContextTokens, nil
	}
	tokens, err := strconv.Atoi(setting)
	if err != nil || tokens <= 0 {
		const format = "OLLAMA_CONTEXT_LENGTH is %.20q: give a number of tokens, such as 32768"
		return 0, fmt.Errorf(format, setting)
	}
	return tokens, nil
}

func openAIProvider(model string, opts Options) (provider, error) {
	address, source := opts.address("OPENAI_BASE_URL")
	address = cmp.Or(address, openAIBase)
	dialect := openAIDialect{model: model, maxTokens: maxReplyTokens}
	p, err := compatibleProvider(dialect, address, source, "OPENAI_API_KEY", opts)
	if err != nil {
		return provider{}, err
	}
	if p.key == "" && p.url.Hostname() == openAIHost {
		const fix = "set OPENAI_API_KEY, or name a local server with --model-url"
		return provider{}, unavailable("%s needs a key: %s", displayURL(p.url), fix)
	}
	return p, nil
}

func geminiProvider(model string, opts Options) (provider, error) {
	address := cmp.Or(opts.URL, geminiBase)
	// Gemini thinks by default, and its thoughts count towards the maximum.
	dialect := openAIDialect{model: model, maxTokens: 2 * maxReplyTokens}
	p, err := compatibleProvider(dialect, address, "--model-url", "GEMINI_API_KEY", opts)
	if err != nil {
		return provider{}, err
	}
	if p.key == "" {
		return provider{}, unavailable("%s needs a key: set GEMINI_API_KEY", displayURL(p.url))
	}
	return p, nil
}

// compatibleProvider configures a server that speaks OpenAI's protocol.
func compatibleProvider(
	d openAIDialect, address, source, keyVariable string, opts Options,
) (provider, error) {
	base, err := parseBaseURL(address)
	if err != nil {
		return provider{}, fmt.Errorf("%s %w", source, err)
	}
	key := strings.TrimSpace(opts.Getenv(keyVariable))
	if strings.ContainsFunc(key, unicode.IsControl) {
		const format = "%s holds a line break or another control character: set it to the key alone"
		return provider{}, unavailable(format, keyVariable)
	}
	return provider{
		dialect: d,
		url:     endpointURL(base, "/chat/completions"),
		key:     key,
		fix: fixes{
			unreachable: "check that the server is running and in reach, or correct " + source,
			notFound: "check the model's name, and that " + source +
				" is the API's base, which most often ends in /v1",
			key:        "set " + keyVariable + " to a key that may use this model",
			context:    "use a model or a server with a larger context",
			capability: "choose a model that can",
		},
	}, nil
}
