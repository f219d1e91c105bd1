-- What wixl cannot express, for msibuild, one query a line.
-- Actions of type 3106 run a command as SYSTEM, and undo the installation if it fails. Those of type 3170 may fail.

-- The properties reach the elevated half of the installation. Either spelling of the token's will do.
DELETE FROM Property WHERE Property = 'SecureCustomProperties'
INSERT INTO Property (Property, Value) VALUES ('SecureCustomProperties', 'OTHER_BUILDS;WORKSPACE_URL;ENROLMENT_TOKEN;ENROLLMENT_TOKEN;LAST_INSTALLED;WROTE_URL;WROTE_TOKEN')
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RespellToken', 51, 'ENROLMENT_TOKEN', '[ENROLLMENT_TOKEN]')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RespellToken', 'ENROLLMENT_TOKEN', 10)

-- A component with no id is not tracked, so removing the old version leaves its values.
UPDATE Component SET ComponentId = '', Condition = 'WORKSPACE_URL' WHERE Component = 'WorkspaceURL'
UPDATE Component SET ComponentId = '', Condition = 'ENROLMENT_TOKEN' WHERE Component = 'EnrolmentToken'

-- PATH and the Start menu.
CREATE TABLE Environment (Environment CHAR(72) NOT NULL, Name CHAR(255) NOT NULL LOCALIZABLE, Value CHAR(255) LOCALIZABLE, Component_ CHAR(72) NOT NULL PRIMARY KEY Environment)
INSERT INTO Environment (Environment, Name, Value, Component_) VALUES ('Path', '=-*PATH', '[~];[BeamFolder]', 'Command')
INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('RemoveEnvironmentStrings', 3300)
INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('WriteEnvironmentStrings', 5200)
INSERT INTO Shortcut (Shortcut, Directory_, Name, Component_, Target) VALUES ('Tray', 'ProgramMenuFolder', 'Beam', 'Tray', '[BeamFolder]beam-tray.exe')
INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('RemoveShortcuts', 3200)
INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('CreateShortcuts', 4500)

-- Install and upgrade. The old version goes last, by when all its files belong to the new one.
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('PlaceHook', 3106, 'System64Folder', '"[BeamFolder]beam.exe" place-hook')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('PlaceHook', 'NOT (REMOVE~="ALL")', 4010)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RegisterHooks', 3170, 'System64Folder', '"[BeamFolder]beam.exe" setup --system --if-managed')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RegisterHooks', 'NOT (REMOVE~="ALL")', 5800)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('AddUpdater', 3170, 'System64Folder', '"[System64Folder]schtasks.exe" /Create /F /TN "Beam Update" /XML "[BeamFolder]beam-update.xml"')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('AddUpdater', 'NOT (REMOVE~="ALL")', 5810)
INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('RemoveExistingProducts', 6610)

-- Removal. The hooks go first, and of the managed settings only those that an MSI wrote.
-- A version that is being replaced does none of this. Wine does not set UPGRADINGPRODUCTCODE, so the registry is asked too.
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('NoteLeaving', 51, 'Leaving', '1')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('NoteLeaving', 'REMOVE~="ALL" AND NOT UPGRADINGPRODUCTCODE AND (NOT LAST_INSTALLED OR LAST_INSTALLED~=ProductCode)', 1410)
-- An update that is under way would register the hooks again.
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('StopUpdater', 3170, 'System64Folder', '"[System64Folder]schtasks.exe" /End /TN "Beam Update"')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('StopUpdater', 'Leaving', 1505)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RemoveHooks', 3106, 'System64Folder', '"[BeamFolder]beam.exe" uninstall --system')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RemoveHooks', 'Leaving', 1510)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RemoveUpdater', 3170, 'System64Folder', '"[System64Folder]schtasks.exe" /Delete /F /TN "Beam Update"')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RemoveUpdater', 'Leaving', 1520)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RemoveURL', 3170, 'System64Folder', '"[System64Folder]reg.exe" delete HKLM\Software\Policies\Beam /v workspace.url /f')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RemoveURL', 'WROTE_URL AND Leaving', 1530)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RemoveToken', 3170, 'System64Folder', '"[System64Folder]reg.exe" delete HKLM\Software\Policies\Beam /v workspace.enrolmentToken /f')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RemoveToken', 'WROTE_TOKEN AND Leaving', 1540)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RemoveRecord', 3170, 'System64Folder', '"[System64Folder]reg.exe" delete HKLM\Software\Beam /f')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RemoveRecord', 'Leaving', 1550)
INSERT INTO CustomAction (Action, Type, Source, Target) VALUES ('RemoveVersions', 3170, 'System64Folder', '"[System64Folder]cmd.exe" /d /c rmdir /s /q "[BeamFolder].beam-versions"')
INSERT INTO InstallExecuteSequence (Action, Condition, Sequence) VALUES ('RemoveVersions', 'Leaving', 1560)
INSERT INTO RemoveFile (FileKey, Component_, FileName, DirProperty, InstallMode) VALUES ('Hook', 'Hook', 'BEAM-H~1.EXE|beam-hook.exe', 'BeamFolder', 2)
