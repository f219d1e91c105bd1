<?xml version="1.0" encoding="utf-8"?>
<installer-gui-script minSpecVersion="2">
	<title>Beam</title>
	<product id="com.beamguard.beam" version="@VERSION@"/>
	<!-- Without both architectures, a Mac with Apple silicon would ask for Rosetta. -->
	<options customize="never" require-scripts="false" hostArchitectures="arm64,x86_64"/>
	<domains enable_localSystem="true" enable_currentUserHome="false" enable_anywhere="false"/>
	<volume-check><allowed-os-versions><os-version min="12.0"/></allowed-os-versions></volume-check>
	<choices-outline><line choice="beam"/></choices-outline>
	<choice id="beam" title="Beam"><pkg-ref id="com.beamguard.beam"/></choice>
	<pkg-ref id="com.beamguard.beam" version="@VERSION@">beam.pkg</pkg-ref>
</installer-gui-script>
