format: 1
name: marking
description: A pack that only marks.

screen: {flagged: mark}
actions: {read: {}}
