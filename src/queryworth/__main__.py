from queryworth.cli.app import main

main()
