package redact

import "strings"

// tokenShape is a credential that starts with its vendor's prefix.
type tokenShape struct {
	prefixes string // separated by spaces
	body     class
	min, max int   // of the body
	needs    class // what the body must have each of, where the prefix also starts words
}

// open is the max of a token that its vendor may lengthen.
const open = 0

const dotted = base64URL | period

var awsKeyID = &tokenShapes[0]

var tokenShapes = []tokenShape{
	// Clouds
	{"AKIA ASIA ABIA ACCA", upper | digits, 16, 16, 0},              // AWS
	{"ABSK bedrock-api-key-", base64Std, 100, open, 0},              // Amazon Bedrock
	{"AIza", base64URL, 35, open, 0},                                // Google API keys
	{"GOCSPX-", base64URL, 24, open, 0},                             // Google OAuth clients
	{"ya29.", dotted, 30, open, 0},                                  // Google access tokens
	{"1//0", base64URL, 40, open, 0},                                // Google refresh tokens
	{"LTAI", alphanumeric, 12, 20, digits},                          // Alibaba Cloud
	{"dop_v1_ doo_v1_ dor_v1_", hex, 64, open, 0},                   // DigitalOcean
	{"dapi", hex, 32, 32, 0},                                        // Databricks
	{"HRKU-", base64URL, 36, open, 0},                               // Heroku
	{"fm2_", base64Std | base64URL, 100, open, 0},                   // Fly.io
	{"nfp_", alphanumeric, 36, open, 0},                             // Netlify
	{"sbp_", hex, 40, open, 0},                                      // Supabase
	{"sb_secret_", base64URL, 30, open, 0},                          // Supabase
	{"pscale_tkn_ pscale_pw_ pscale_oauth_", dotted, 32, open, 0},   // PlanetScale
	{"hvs. hvb. hvr.", base64URL, 24, open, upper | lower | digits}, // Vault
	{"dp.pt. dp.st. dp.sa. dp.ct.", dotted, 40, open, 0},            // Doppler
	{"ops_eyJ", base64Std | base64URL, 100, open, 0},                // 1Password
	{"pul-", hex, 40, 40, 0},                                        // Pulumi
	{"tskey-", base64URL, 30, open, upper},                          // Tailscale

	// Code hosts and builds
	{"ghp_ gho_ ghu_ ghs_ ghr_", alphanumeric, 30, open, 0}, // GitHub
	{"github_pat_", word, 50, open, 0},
	{"glpat- gloas- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- glsoat- glffct-",
		dotted, 20, open, 0}, // GitLab
	{"ATATT3 ATCTT3", base64URL | equals, 100, open, 0}, // Atlassian
	{"ATBB", alphanumeric, 28, 36, lower},               // Bitbucket
	{"CCIPAT_ CCIPRJ_", word, 40, open, 0},              // CircleCI
	{"bkua_ sqp_ squ_ sqa_", hex, 40, open, 0},          // Buildkite, SonarQube

	// Package registries
	{"npm_", alphanumeric, 36, open, 0},
	{"pypi-AgE", base64URL, 50, open, 0},
	{"rubygems_", hex, 48, open, 0},
	{"oy2", lower | digits, 43, 43, 0},              // NuGet
	{"dckr_pat_ dckr_oat_", base64URL, 27, open, 0}, // Docker
	{"AKCp", alphanumeric, 69, 69, 0},               // Artifactory

	// Model providers
	{"sk-ant-", base64URL, 24, open, 0},                                  // Anthropic
	{"sk-proj- sk-svcacct- sk-admin- sk-or-v1-", base64URL, 24, open, 0}, // OpenAI, OpenRouter
	{"sk-", alphanumeric, 32, open, 0},                                   // OpenAI, DeepSeek
	{"hf_", alphanumeric, 34, 40, 0},                                     // Hugging Face
	{"gsk_ xai- pplx-", alphanumeric, 48, open, 0},                       // Groq, xAI, Perplexity
	{"r8_", alphanumeric, 37, 40, 0},                                     // Replicate
	{"nvapi-", base64URL, 60, open, 0},                                   // NVIDIA
	{"lsv2_pt_ lsv2_sk_ pcsk_", word, 40, open, 0},                       // LangSmith, Pinecone

	// Messages
	{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxe.xoxb- xoxe.xoxp- xapp-",
		base64URL, 20, open, digits}, // Slack
	{"hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/",
		alphanumeric | plusSlash, 40, open, 0},
	{"discord.com/api/webhooks/ discordapp.com/api/webhooks/", base64URL | plusSlash, 70, open, 0},
	{"SG.", dotted, 60, 72, upper | lower}, // SendGrid
	{"xkeysib-", base64URL, 64, open, 0},   // Brevo

	// Payments and shops
	{"sk_live_ sk_test_ rk_live_ rk_test_ sk_org_", alphanumeric, 16, open, 0}, // Stripe
	{"whsec_", base64Std, 24, open, 0},                                         // Stripe, Svix
	{"sq0atp- sq0csp-", base64URL, 22, open, 0},                                // Square
	{"shpat_ shpca_ shppa_ shpss_", hex, 32, open, 0},                          // Shopify

	// Other services
	{"glsa_", word, 40, open, 0},                          // Grafana
	{"glc_eyJ sntrys_eyJ", base64Std | word, 40, open, 0}, // Grafana Cloud, Sentry
	{"sntryu_", hex, 64, open, 0},                         // Sentry
	{"NRAK-", upper | digits, 27, 27, 0},                  // New Relic
	{"lin_api_ ntn_", alphanumeric, 40, open, 0},          // Linear, Notion
	{"PMAK-", hex | hyphen, 59, open, 0},                  // Postman
	{"figd_", base64URL, 40, open, 0},                     // Figma

	// Private keys on one line: age's, and PEM in base64 (PKCS #8, RSA, EC and OpenSSH)
	{"AGE-SECRET-KEY-1", upper | digits, 58, open, 0},
	{"LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBFQyBQUklW " +
		"LS0tLS1CRUdJTiBPUEVOU1NI", base64Std, 60, open, 0},
}

// match reads the token whose prefix runs from start to body.
func (t *tokenShape) match(text string, start, body int) span {
	if !startsWord(text, start) {
		return span{}
	}
	// A refusal looks at no more than this.
	end := t.body.skip(clip(text, body, max(t.max, 2*t.min)+1), body)
	if end-body < t.min || classesOf(text[body:end])&t.needs != t.needs {
		return span{}
	}
	if t.max == open {
		// What is glued on goes too, since it may be the start of another token.
		end = (t.body | word).skip(text, end)
	} else if end-body > t.max || alphanumeric.has(at(text, end)) || insideBase64(text, start, end) {
		return span{}
	}
	return span{start: start, end: trimDots(text, end)}
}

// insideBase64 reports whether a word is only a stretch between two of base64's signs.
func insideBase64(text string, start, end int) bool {
	return at(text, start-1) == '+' && plusSlash.has(at(text, end)) ||
		at(text, start-1) == '/' && at(text, end) == '+'
}

// trimDots leaves out the full stop after a token.
func trimDots(text string, end int) int { return len(strings.TrimRight(text[:end], ".")) }

// jwtAt reads a JSON Web Token: three parts if it is signed, and five if it is encrypted.
func jwtAt(text string, start int) span {
	const minHeader, minToken, maxParts = 15, 30, 5
	if !startsWord(text, start) {
		return span{}
	}
	header := (base64URL | equals).skip(text, start)
	end, parts := header, 1
	for parts < maxParts && at(text, end) == '.' {
		end = (base64URL | equals).skip(text, end+1)
		parts++
	}
	// One that is cut off, or has no signature, shows itself by its JSON claims.
	end = trimDots(text, end)
	whole := strings.Count(text[start:end], ".") >= 2 || strings.HasPrefix(text[header:], ".eyJ")
	if !whole || header-start < minHeader || end-start < minToken {
		return span{searched: header - cueReach}
	}
	return span{start: start, end: end}
}
