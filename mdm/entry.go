package mdm

import "fmt"

// Entry is a setting with the value that applies.
type Entry struct {
	*Setting
	Value Value
	From  Source
	// LockedBy is nil unless the setting is locked.
	LockedBy *Source
	// Unapplied holds the values that were overridden or refused.
	Unapplied []Unapplied
	// Note is anything more that a person needs to know about the value.
	Note string
	// whole is Value before its secret was concealed. Even a dump of the entry shows only its address.
	whole *Value
	// The layers above limitedBy may only tighten it, if limitedWhen says for how long.
	limitedBy   Layer
	limitedWhen string
}

// Unapplied is a value that a source gave in vain.
type Unapplied struct {
	Source
	Value Value
	Why   string
}

// refusal returns why a layer may not give the setting a value after the layers below it, or nil if it may.
func (e *Entry) refusal(layer Layer, value Value) error {
	switch {
	case e.LockedBy != nil && e.LockedBy.Layer < layer:
		return fmt.Errorf("locked by %s", e.LockedBy)
	case e.tightens(e.Value, value):
		return nil
	case e.limitedWhen != "" && e.limitedBy < layer:
		return fmt.Errorf("it may only be tightened %s", e.limitedWhen)
	case layer == Project && e.Tightens != nil:
		return fmt.Errorf("a project may only tighten it, and it is %s without the project", e.Value)
	}
	return nil
}

// offer takes a source's value if the source may give it.
func (e *Entry) offer(source Source, value Value, hook bool) {
	const notInHook = "the hook lets its environment only tighten a setting"
	loosensHook := source.Layer == Environment && !e.tightens(e.Value, value)
	switch err := e.refusal(source.Layer, value); {
	case err != nil:
		if value != e.Value {
			e.Unapplied = append(e.Unapplied, Unapplied{source, value, err.Error()})
		}
	case loosensHook && hook:
		e.Unapplied = append(e.Unapplied, Unapplied{source, value, notInHook})
	case loosensHook && e.File != MonitorFile:
		e.take(source, value, fmt.Sprintf("agents get %s, as %s", e.Value, notInHook))
	case value == e.Value && e.From.Layer != Default && source.Layer > Managed:
		// Policy gives weight to who chose a value, and to repeat one is not to choose it.
	default:
		e.take(source, value, "")
	}
}

func (e *Entry) take(source Source, value Value, note string) {
	if e.From.Layer != Default && value != e.Value {
		e.Unapplied = append(e.Unapplied, Unapplied{e.From, e.Value, "overridden by " + source.Layer.String()})
	}
	e.Value, e.From, e.Note = value, source, note
}

// lock keeps higher layers from changing the value. The first lock stands, so a managed one beats the workspace's.
func (e *Entry) lock(source Source) {
	if e.LockedBy == nil {
		e.LockedBy = &source
	}
}

// doubt stands in for what a source may have meant to say about the setting.
func (e *Entry) doubt(source Source) {
	if !e.Layers.Has(source.Layer) {
		return
	}
	if e.From != source {
		e.tighten(source, e.safe(), "this is the safe value, as that source has a problem")
	}
	if Organisation.Has(source.Layer) {
		e.limit(source.Layer, "until "+source.Origin+" is fixed")
	}
}

// tighten takes a value that is only guessed to be a source's, if it is stricter and the source could have set it.
func (e *Entry) tighten(source Source, value Value, note string) {
	if value != e.Value && e.tightens(e.Value, value) && e.Layers.Has(source.Layer) && e.refusal(source.Layer, value) == nil {
		e.take(source, value, note)
	}
}

// limit lets the layers above one only tighten the setting. The first limit stands.
func (e *Entry) limit(layer Layer, when string) {
	if e.limitedWhen == "" {
		e.limitedBy, e.limitedWhen = layer, when
	}
}
