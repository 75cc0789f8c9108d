package redact_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"example.com/interlock/internal/redact"
)

// The credentials here are made up, and joined at run time so that no scanner takes them for real.

func random(n int) string { return strings.Repeat("q7Zk2MxW9bT4", n/12+1)[:n] }

func hexadecimal(n int) string { return strings.Repeat("0a9f3c", n/6+1)[:n] }

func encode(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func begin(kind string) string { return "-----BEGIN " + kind + " PRIVATE KEY-----" }

func end(kind string) string { return "-----END " + kind + " PRIVATE KEY-----" }

func key(kind, between string) string {
	return strings.Join([]string{begin(kind), keyLine, keyLine, "Zk2M9w==", end(kind)}, between)
}

var (
	githubToken = "ghp_" + random(36)
	awsKeyID    = "AKIA" + strings.ToUpper(random(16))
	awsSecret   = random(19) + "/" + random(20)
	jwt         = encode(`{"alg":"HS256"}`) + "." + encode(`{"sub":"ann"}`) + "." + random(43)
	keyLine     = random(30) + "+/" + random(32)
)

func TestTokens(t *testing.T) {
	for _, token := range []string{
		githubToken, awsKeyID, jwt, "github_pat_" + random(22) + "_" + random(59), "glpat-" + random(20),
		"glpat-" + random(27) + ".01." + random(9), "AIza" + random(35), "ya29." + random(90),
		"dop_v1_" + hexadecimal(64), "dapi" + hexadecimal(32), "hvs." + random(90), "npm_" + random(36),
		"pypi-" + "AgE" + random(90), "dckr_pat_" + random(27), "sk-ant-" + "api03-" + random(95),
		"sk-proj-" + random(20) + "_-" + random(80), "sk-" + random(48), "hf_" + random(34),
		"xoxb-" + "1234567890-1234567890-" + random(24), "sk_live_" + random(24), "whsec_" + random(32),
		"SG." + random(22) + "." + random(43), "shpat_" + hexadecimal(32), encode(key("RSA", "\n")),
		encode(`{"alg":"dir","enc":"A128GCM"}`) + ".." + random(16) + "." + random(30) + "." + random(22),
	} {
		for _, around := range []string{
			"X", "Use X. Then", "KEY=X\n", `{"a":"b\nX"}`, "?t%3DX&", "'X',", "鍵はXです", "MY_X",
		} {
			expect(t, redact.Credential, strings.Replace(around, "X", "«"+token+"»", 1))
		}
	}
}

func TestATokenIsFoundAtEveryOffset(t *testing.T) {
	for n := range 40 {
		expect(t, redact.Credential, fill(". ", n)+"«"+githubToken+"»")
	}
}

func TestWordsThatStartLikeTokens(t *testing.T) {
	expect(t, "",
		"ghp_short", "task-"+random(40), "sk-learn-is-the-library-that-we-use-since-2020", "ASIAPACIFIC",
		"npm_config_registry_of_the_project_that_is_built", "hf_hub_download", awsKeyID+"Q",
		"xoxb-your-token-goes-in-this-place", encode(`{"just":"some JSON in base64"}`), "pk_live_"+random(24),
	)
}

func TestNamedValues(t *testing.T) {
	secret := "«" + awsSecret + "»"
	expect(t, redact.Credential,
		"aws_secret_access_key = "+secret, "export AWS_SECRET_ACCESS_KEY='"+secret+"'",
		`{\"SecretAccessKey\": \"`+strings.Replace(secret, "/", `\/`, 1)+`\"}`,
		"<SecretAccessKey>"+secret+"</SecretAccessKey>", "AWS Secret Access Key [None]: "+secret,
		"ann,«"+awsKeyID+"»,"+secret+"\n", "AccountKey=«"+random(86)+"==»;EndpointSuffix=x",
		"aws_session_token=«"+random(300)+"»", "X-Api-Key: «"+hexadecimal(32)+"»",
		awsSecret, "secret_access_key = os.environ['AWS_SECRET_ACCESS_KEY']", "apiKey: config.oauth2ApiKeyV2",
	)
}

func TestAFieldsNameGivesItsValueAway(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"SecretAccessKey", awsSecret, awsSecret},
		{"AWS_SECRET_ACCESS_KEY", awsSecret, awsSecret},
		{"Proxy-Authorization", "Bearer letmein", "letmein"},
		{"authorization", "granted by the bank", ""},
		{"api_key_digest", awsSecret, ""},
	} {
		got := ""
		for _, m := range all.FindInField(c.name, c.text) {
			got += m.Value
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAuthorizationHeaders(t *testing.T) {
	login := base64.StdEncoding.EncodeToString([]byte("ann:hunter2"))
	expect(t, redact.Credential,
		"Authorization: Bearer «letmein»\r\nHost: a", `-H "authorization: token «`+hexadecimal(40)+`»"`,
		`{"Authorization": ["Basic «`+login+`»"]}`, `Set("Authorization", "«`+random(20)+`»")`,
		"Authorization: Custom «"+random(20)+"»", "Bearer «"+random(20)+"»", "Basic «"+login+"»",
		`Authorization: Digest «username="ann", nc=1, response="`+hexadecimal(32)+`"»`+"\n",
		"Authorization: AWS4-HMAC-SHA256 «Credential=a/b, SignedHeaders=host;date, Signature=9f»'",
		"Authorization: Bearer $TOKEN", "Authorization: Bearer <token>", "Authorization: Bearer YOUR_TOKEN",
		`"Authorization": "Bearer " + token`, "Authorization: Basic authentication is off", "Basic training",
		"the bearer of bad news", "Authorization: required", "authorization token expired",
		"Authorization token validation failed.",
	)
}

func TestPasswordsInURLs(t *testing.T) {
	expect(t, redact.Credential,
		"postgres://ann:«hunter2»@db:5432/x", "redis://:«12345»@cache", "amqp://a@b.example:«p@ss»@mq/a@b",
		"mysql://root:«a#b/c?d»@db", `"https:\/\/ann:«pw»@host\/"`, "a://u:«p»@h,b://u:«q»@h",
		"https://host:8080/@ann", "https://host:8080,ann@b.example", "ssh://git@host:team/repo",
		"http://[::1]:80/a@b", "https://ann:${PASS}@host", "https://ann:$PASS@host", "https://%s:%s@host",
		"https://ann:****@host", "https://ann:@host", "docker://alpine:3.20@sha256:"+hexadecimal(64),
	)
}

func TestPrivateKeys(t *testing.T) {
	for _, between := range []string{
		"\n", "\r\n", `\n`, `\r\n`, `\\n`, " ", "", "\n      ", "\n# ", "\n> ", "\n+", "\n-", "\n    12\t",
		"\\n\" +\n\t\"", "\nkeys/id_rsa:7:", "\n2024-01-15T10:30:00Z INFO ", "<br>", "%0A", "&#10;",
	} {
		expect(t, redact.Credential, "key: «"+key("OPENSSH", between)+"»\nnext: "+keyLine)
	}
	lines := keyLine + "\n" + keyLine
	pgp := "PGP PRIVATE KEY BLOCK-----"
	expect(t, redact.Credential,
		"«"+key("EC", "\n")+"»\n«"+key("RSA", "\n")+"»",
		"«"+begin("RSA")+"\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n"+lines+"\n"+end("RSA")+"»",
		"«-----BEGIN "+pgp+"\nComment: Ann's key\n\n"+lines+"\n=q7Zk\n-----END "+pgp+"»",
		"«---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n"+lines+"\n---- END SSH2 ENCRYPTED PRIVATE KEY ----»",
		"«PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none\nComment: ann\nPublic-Lines: 2\n"+keyLine+
			"\nq7Zk\nPrivate-Lines: 1\n"+random(48)+"\nPrivate-MAC: "+hexadecimal(64)+"»\nmore",
		"«"+begin("EC")+"\nq7Zk\n"+end("EC")+"»",
	)
}

func TestKeysThatAreCutOff(t *testing.T) {
	start := "«" + begin("RSA") + "\n" + keyLine + "\n"
	expect(t, redact.Credential,
		start+keyLine+"»", start+"q7Z»", start+"q7Zk2»... (truncated)", start+"q7Zk2» [truncated]",
		start+keyLine+"»\nThat is all of it.", start+keyLine+"»\n\nDone",
		start+keyLine+"»\n«"+key("EC", "\n")+"»",
		`{"k":"«`+begin("RSA")+`\n`+keyLine+`\nq7Zk»","n":1}`,
	)
}

func TestAMentionOfAKeyHidesNothingAfterIt(t *testing.T) {
	digests := strings.Repeat("commit "+hexadecimal(40)+"\n", 30)
	expect(t, redact.Credential, begin("RSA")+" in\n"+digests+"a://u:«pw»@h\n"+digests)
}

func TestMentionsOfKeys(t *testing.T) {
	expect(t, "",
		begin("RSA"), "It starts with "+begin("RSA")+" and ends with "+end("RSA")+".",
		"head = '"+begin("RSA")+"'\nfoot = '"+end("RSA")+"'", begin("RSA")+"\n...\n"+end("RSA"),
		begin("RSA")+`\n%s\n`+end("RSA"), "if pem.startswith('"+begin("RSA")+"'):\n\treturn load(pem)\n",
		"Look for "+begin("RSA")+".\nThe file's digest is "+hexadecimal(64),
		"Look for "+begin("RSA")+"\n\n"+strings.Repeat("=", 70)+"\nNext",
		"'"+begin("RSA")+"': parseTraditionalOpenSSLPrivateKeyFromArmouredText,",
		"-----BEGIN CERTIFICATE-----\n"+keyLine+"\n-----END CERTIFICATE-----",
	)
}
