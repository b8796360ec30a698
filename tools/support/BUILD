exports_files(["manifests.sh"])
