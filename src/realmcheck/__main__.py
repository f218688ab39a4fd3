from realmcheck.cli.main import main

main()
