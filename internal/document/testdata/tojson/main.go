// Command tojson shows tests in other languages what Interlock makes of YAML. It reads a
// JSON object of texts by name, and writes one of their values.
package main

import (
	"encoding/json"
	"log"
	"os"

	"example.com/interlock/internal/document"
)

func main() {
	var texts map[string]string
	if err := json.NewDecoder(os.Stdin).Decode(&texts); err != nil {
		log.Fatal(err)
	}
	values := map[string]any{}
	for name, text := range texts {
		root, err := document.Parse(name, text)
		if err != nil {
			log.Fatal(err)
		}
		values[name] = root.Value
	}
	if err := json.NewEncoder(os.Stdout).Encode(values); err != nil {
		log.Fatal(err)
	}
}
