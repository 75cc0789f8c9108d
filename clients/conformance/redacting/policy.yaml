format: 1
name: redacting
description: A pack that only redacts.

redact: [card]
actions: {read: {}}
