from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="deleted",
            field=models.BooleanField(default=False, help_text="Hidden at once; a job then removes its rows."),
        ),
    ]
