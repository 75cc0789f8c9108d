package interlockv1

// EventBody is what an [Event] holds. Declaring it lets the linter check that each
// switch on a body names every kind of event.
//
//sumtype:decl
type EventBody interface{ isEvent_Body() }
