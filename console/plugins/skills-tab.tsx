import "./plugins.css";
import { BookOpen, RefreshCw } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import type { RunnerInfo, Skill, SkillList } from "../../shared/client/index.ts";
import { Diagnostics } from "../content/diagnostics.tsx";
import { ProjectPicker, useProject } from "../new-session/project-picker.tsx";
import { client } from "../server/client.ts";
import { usePolled } from "../server/use-polled.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Loading } from "../ui/empty.tsx";
import { Failure } from "../ui/failure.tsx";
import { relativeTo } from "../ui/format.ts";
import { Entries, Entry, Topic } from "../ui/topic.tsx";
import { Truncated, Usage } from "./parts.tsx";

const GROUPS: [Skill["source"], string][] = [
  ["project", "In this project"],
  ["user", "In your home directory"],
  ["plugin", "From plugins"],
];

export default function SkillsTab({ runner }: { runner: RunnerInfo }): ReactNode {
  const workdir = useProject(runner);
  const [looks, setLooks] = useState(0);
  return (
    <Topic
      title="Skills"
      about="Each is a slash command for every agent, from its next start."
      action={
        <Button icon={RefreshCw} onClick={() => setLooks(looks + 1)}>
          Look again
        </Button>
      }
    >
      <ProjectPicker runner={runner} />
      <Skills key={`${looks} ${workdir}`} runnerId={runner.id} workdir={workdir} />
    </Topic>
  );
}

function Skills({ runnerId, workdir }: { runnerId: string; workdir: string }): ReactNode {
  const [loaded] = usePolled(
    useCallback(() => client.plugins.skills(runnerId, workdir), [runnerId, workdir]),
  );
  if (loaded.failure !== null) return <Failure of={loaded} />;
  if (!loaded.value) return <Loading />;
  const list = loaded.value;
  const diagnostics = list.diagnostics.map((it) => ({
    ...it,
    file: relativeTo(list.workdir, it.file),
  }));
  return (
    <>
      <Diagnostics items={diagnostics} />
      {list.items.length === 0 && <NoSkills />}
      {GROUPS.map(([source, title]) => (
        <Group key={source} title={title} source={source} list={list} />
      ))}
      <Truncated of={list} />
    </>
  );
}

interface GroupProps {
  title: string;
  source: Skill["source"];
  list: SkillList;
}

function Group({ title, source, list: { items, workdir } }: GroupProps): ReactNode {
  const skills = items.filter((skill) => skill.source === source);
  if (skills.length === 0) return null;
  return (
    <section className="skill-group" aria-label={title}>
      <h3>{title}</h3>
      <Entries>
        {skills.map((skill) => (
          <Entry
            key={skill.file}
            icon={BookOpen}
            name={<Usage of={skill} unused={whyUnused(skill, workdir) !== null} />}
            details={[skill.description]}
            more={
              (source !== "plugin" || !skill.user_invocable) && (
                <p className="skill-file muted">
                  {source !== "plugin" && <span>{relativeTo(workdir, skill.file)}</span>}
                  {whyUnused(skill, workdir) && <strong>{whyUnused(skill, workdir)}</strong>}
                </p>
              )
            }
          />
        ))}
      </Entries>
    </section>
  );
}

function whyUnused({ shadowed_by, user_invocable }: Skill, workdir: string): string | null {
  if (shadowed_by !== null) return `Not used: ${relativeTo(workdir, shadowed_by)} has its name.`;
  return user_invocable ? null : "Not a command: it is marked as for the model alone.";
}

function NoSkills(): ReactNode {
  return (
    <Empty icon={BookOpen} title="No skills here">
      <p>
        A skill is a folder with a <code>SKILL.md</code>. Put it in <code>.agents/skills</code> or{" "}
        <code>.claude/skills</code>, in the project or in your home directory.
      </p>
    </Empty>
  );
}
