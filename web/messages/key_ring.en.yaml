ring.title: Keys
ring.state.settled: One key
ring.state.rewrapping: Rotating
ring.state.rewrapped: Earlier keys can be destroyed
ring.state.destroying: Destroying earlier keys
ring.no_master: The keys lie open in the data folder, so whoever copies that folder can read the data. Start the server with master-key set to a file elsewhere.
ring.unreadable: "No key opens some files or values: {{.Number}}. The server's log names them."
ring.cipher: Cipher
ring.digest: Digest
ring.master: Master key
ring.files: Files rotated
ring.secrets: Secrets rotated
ring.key: Key
ring.made: Made
ring.in_use: In use
ring.kept: Kept
ring.destroyed: Destroyed
ring.rotate: Rotate
ring.confirm: Confirm
ring.about: A new key is made, and every file and secret is put under it while the node runs. The algorithms apply to new data.
ring.rotated: The new key is in use.
ring.destroy: Destroy earlier keys
ring.destroy_confirm: Copies of the lake or the database from before the rotation will then be readable only with a copy of the keys from that time. Go on?
ring.destroy_begun: The earlier keys are destroyed as soon as nothing is found under them.
