# ansible-playbook -i HOSTS ansible.yml -e beam_package=PATH_OF_DEB_OR_RPM -e beam_settings=PATH_OF_SETTINGS_JSON
- name: Deploy Beam
  hosts: all
  become: true
  vars:
    beam_file: "/var/cache/{{ beam_package | basename }}"
  tasks:
    - name: Install the package
      tags: package
      block:
        - name: Copy it
          ansible.builtin.copy: { src: "{{ beam_package }}", dest: "{{ beam_file }}", mode: "0644" }
        - name: Install the deb
          ansible.builtin.apt: { deb: "{{ beam_file }}" }
          when: beam_package.endswith(".deb")
        - name: Install the rpm
          ansible.builtin.dnf: { name: "{{ beam_file }}", disable_gpg_check: true }
          when: beam_package.endswith(".rpm")

    - name: Make the managed folder
      ansible.builtin.file: { path: /etc/beam, state: directory, owner: root, group: root, mode: "0755" }

    - name: Deliver the settings, unless they have a mistake
      ansible.builtin.copy:
        { src: "{{ beam_settings }}", dest: /etc/beam/settings.json, owner: root, group: root, mode: "0644", validate: beam config check %s }
      diff: false # They may hold a secret.

    - name: Deliver the policy, unless it has a mistake
      ansible.builtin.copy:
        { src: "{{ beam_policy }}", dest: /etc/beam/policy.json, owner: root, group: root, mode: "0644", validate: beam policy check --layer managed %s }
      when: beam_policy is defined

    - name: Register the system hooks
      ansible.builtin.command: beam setup --system --if-managed
      register: beam_setup
      changed_when: "': registered' in beam_setup.stdout"

    - name: Check compliance
      tags: check
      ansible.builtin.command: beam doctor --system
      changed_when: false
